#include "cmd/cli/output.h"

#include <cerrno>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// The errno, or 0.
int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Another process that shares the pipe or terminal has made it non-blocking.
      pollfd writable = {.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

} // namespace

Status Output::flush() {
  drain();
  return status_;
}

bool Output::is_closed() const {
  return !status_ && status_.error().is(std::errc::broken_pipe);
}

bool Output::is_terminal() {
  return ::isatty(STDOUT_FILENO) != 0;
}

void Output::notice(std::string_view message) {
  drain();
  print_notice(message);
}

void Output::append_formatted(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, args);
  buffer_.append(text.data(), text.size());
}

void Output::drain() {
  if (const int code = status_ ? write_all(STDOUT_FILENO, buffer_) : 0; code != 0) {
    status_ = Error{.message = "cannot write to standard output: " + describe_errno(code),
                    .cause = std::errc(code)};
  }
  buffer_.clear();
}

void print_notice(std::string_view message) {
  std::string line = "beck: ";
  for (const char character : message) {
    const auto byte = static_cast<uint8_t>(character);
    line += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string{character};
  }
  write_all(STDERR_FILENO, line + '\n');
}

} // namespace beck::cmd
