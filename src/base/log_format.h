#pragma once

#include "base/logging.h"

#include <string_view>

// The form of what logging.h writes.

namespace beck {

enum class LogFormat : uint8_t {
  text,
  /// {"time":"2025-10-18T17:10:00.123Z","level":"warning","message":"..."}
  json,
};

/// By LogLevel, and by LogFormat.
constexpr std::string_view log_level_names[] = {"info", "warning", "error"};
constexpr std::string_view log_format_names[] = {"text", "json"};

/// It starts as `text`.
void set_log_format(LogFormat format);
LogFormat log_format();

/// What is said at every log level, such as why the process ends. As text it names no level.
void log_notice(LogLevel level, std::string_view message);

} // namespace beck
