#include "base/logging.h"

#include "base/clock.h"
#include "base/json_writer.h"
#include "base/log_format.h"
#include "base/readable.h"

#include <atomic>
#include <cstdio>

namespace beck {
namespace {

std::atomic<LogLevel> threshold = LogLevel::warning;
std::atomic<LogFormat> chosen_format = LogFormat::text;

std::string as_text(std::string_view prefix, std::string_view message) {
  std::string line(prefix);
  for (const char character : message) {
    const auto byte = static_cast<uint8_t>(character);
    if (byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += character;
    }
  }
  return line;
}

std::string as_json(LogLevel level, std::string_view message) {
  std::string line;
  JsonWriter json(line);
  json.begin_object().key("time").string(iso_time(wall_clock_ms()));
  json.key("level").string(log_level_names[static_cast<size_t>(level)]);
  json.key("message").string(message).end_object();
  return line;
}

void write_line(LogLevel level, std::string_view text_prefix, std::string_view message) {
  std::string line =
      chosen_format == LogFormat::json ? as_json(level, message) : as_text(text_prefix, message);
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

} // namespace

void set_log_level(LogLevel level) {
  threshold = level;
}

void set_log_format(LogFormat format) {
  chosen_format = format;
}

LogFormat log_format() {
  return chosen_format;
}

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  constexpr const char* prefixes[] = {"beck: ", "beck: warning: ", "beck: error: "};
  if (level >= threshold) {
    write_line(level, prefixes[static_cast<size_t>(level)], fmt::vformat(format, args));
  }
}

void log_notice(LogLevel level, std::string_view message) {
  write_line(level, "beck: ", message);
}

} // namespace beck
