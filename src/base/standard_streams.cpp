#include "base/standard_streams.h"

#include <cerrno>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

namespace beck {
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

Status write_standard_output(std::string_view text) {
  if (const int code = write_all(STDOUT_FILENO, text); code != 0) {
    return Error{.message = "cannot write to standard output: " + describe_errno(code),
                 .cause = std::errc(code)};
  }
  return {};
}

void write_standard_error(std::string_view text) {
  write_all(STDERR_FILENO, text);
}

void print_notice(std::string_view message) {
  std::string line = "beck: ";
  for (const char character : message) {
    const auto byte = static_cast<uint8_t>(character);
    line += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string{character};
  }
  write_standard_error(line + '\n');
}

} // namespace beck
