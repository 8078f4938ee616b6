#include "cmd/cli/output.h"

#include "base/terminal_text.h"
#include "cmd/cli/fitted_table.h"

#include <fmt/format.h>
#include <unistd.h>

namespace beck::cmd {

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

std::optional<size_t> Output::window_width() const {
  if (!is_window_) {
    return std::nullopt;
  }
  return std::max(window_columns(STDOUT_FILENO), min_window_width);
}

std::string Output::shown(std::string_view text) const {
  return is_window_ ? harmless(text) : std::string(text);
}

void Output::notice(std::string_view message) {
  drain();
  print_notice(message);
}

void Output::append_formatted(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, args);
  if (is_window_) {
    buffer_ += harmless({text.data(), text.size()}, "\t\n");
  } else {
    buffer_.append(text.data(), text.size());
  }
}

void Output::drain() {
  if (status_) {
    status_ = write_standard_output(buffer_);
  }
  buffer_.clear();
}

} // namespace beck::cmd
