#include "base/readable.h"

#include <ctime>
#include <fmt/format.h>

namespace beck {

std::string readable_size(int64_t bytes) {
  constexpr const char* units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  while (size >= 1024) {
    size /= 1024;
    ++unit;
  }
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units[unit]);
}

std::string readable_duration(int64_t duration_ms) {
  constexpr std::pair<int64_t, char> units[] = {
      {86'400'000, 'd'}, {3'600'000, 'h'}, {60'000, 'm'}, {1'000, 's'}};
  for (size_t i = 0; i < std::size(units); ++i) {
    const auto [unit_ms, letter] = units[i];
    if (duration_ms >= unit_ms) {
      const int64_t rest =
          i + 1 < std::size(units) ? duration_ms % unit_ms / units[i + 1].first : 0;
      return fmt::format("{}{}{}", duration_ms / unit_ms, letter,
                         rest > 0 ? fmt::format(" {}{}", rest, units[i + 1].second) : "");
    }
  }
  return fmt::format("{}ms", duration_ms);
}

std::string iso_time(int64_t epoch_ms) {
  const int64_t milliseconds = (epoch_ms % 1000 + 1000) % 1000;
  const std::time_t seconds = epoch_ms / 1000 - (epoch_ms % 1000 < 0 ? 1 : 0);
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900,
                     parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     milliseconds);
}

std::string counted(int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1 || plural.empty()) {
    return fmt::format("{} {}{}", count, singular, count == 1 ? "" : "s");
  }
  return fmt::format("{} {}", count, plural);
}

} // namespace beck
