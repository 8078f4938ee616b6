#pragma once

#include <cstdint>
#include <fmt/core.h>

// One line on standard error for each message, from any thread: "beck: warning: ...".
// Control characters are escaped, so text from a peer cannot forge a line.

namespace beck {

enum class LogLevel : uint8_t { info, warning, error };

/// Messages below this level are dropped. It starts at `warning`.
void set_log_level(LogLevel level);

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args);

template <class... Args> void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::info, format, fmt::make_format_args(args...));
}

template <class... Args> void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::warning, format, fmt::make_format_args(args...));
}

template <class... Args> void log_error(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::error, format, fmt::make_format_args(args...));
}

} // namespace beck
