#include "base/logging.h"

#include <atomic>
#include <cstdio>

namespace beck {
namespace {

std::atomic<LogLevel> threshold = LogLevel::warning;

} // namespace

void set_log_level(LogLevel level) {
  threshold = level;
}

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  if (level < threshold) {
    return;
  }
  constexpr const char* prefixes[] = {"beck: ", "beck: warning: ", "beck: error: "};
  std::string line = prefixes[static_cast<size_t>(level)];
  for (const char character : fmt::vformat(format, args)) {
    const auto byte = static_cast<uint8_t>(character);
    if (byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += character;
    }
  }
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

} // namespace beck
