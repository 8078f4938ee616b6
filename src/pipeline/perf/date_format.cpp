#include "pipeline/perf/date_format.h"

#include <cctype>
#include <ctime>
#include <fmt/format.h>

namespace beck::pipeline::perf {
namespace {

std::string by_strftime(const char* format, const std::tm& time) {
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &time)};
}

/// "Z", "+01", "+0100" or "+01:00".
std::string iso_zone(const std::tm& time, size_t count) {
  std::string zone = by_strftime("%z", time);
  if (time.tm_gmtoff == 0) {
    return "Z";
  }
  return count == 1 ? zone.substr(0, 3) : zone.insert(3, count == 2 ? "" : ":");
}

/// For `count` of one letter in a row.
Result<std::string> date_field(char letter, size_t count, const std::tm& time, int millisecond) {
  const auto padded = [&](int number) { return fmt::format("{:0{}}", number, count); };
  const bool is_long = count > 3;
  switch (letter) {
  case 'y':
    return padded(count == 2 ? time.tm_year % 100 : time.tm_year + 1900);
  case 'M':
  case 'L':
    return count < 3 ? padded(time.tm_mon + 1) : by_strftime(is_long ? "%B" : "%b", time);
  case 'd':
    return padded(time.tm_mday);
  case 'D':
    return padded(time.tm_yday + 1);
  case 'E':
    return by_strftime(is_long ? "%A" : "%a", time);
  case 'u':
    return padded((time.tm_wday + 6) % 7 + 1);
  case 'a':
    return by_strftime("%p", time);
  case 'H':
    return padded(time.tm_hour);
  case 'k':
    return padded((time.tm_hour + 23) % 24 + 1);
  case 'K':
    return padded(time.tm_hour % 12);
  case 'h':
    return padded((time.tm_hour + 11) % 12 + 1);
  case 'm':
    return padded(time.tm_min);
  case 's':
    return padded(time.tm_sec);
  case 'S':
    return padded(millisecond);
  case 'z':
    return by_strftime("%Z", time);
  case 'Z':
    return by_strftime("%z", time);
  case 'X':
    return iso_zone(time, count);
  default:
    return failure("the letter '{}' is not supported; use y, M, d, D, E, u, a, H, k, K, h, m, s, "
                   "S, z, Z and X, and put other text in single quotes",
                   letter);
  }
}

} // namespace

Result<std::string> format_date(std::string_view pattern, int64_t epoch_ms) {
  const std::time_t seconds = epoch_ms / 1000;
  std::tm time{};
  ::localtime_r(&seconds, &time);
  std::string text;
  bool is_quoted = false;
  while (!pattern.empty()) {
    const char first = pattern.front();
    size_t count = 1;
    if (pattern.starts_with("''")) {
      text += first;
      count = 2;
    } else if (first == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isalpha(static_cast<unsigned char>(first)) == 0) {
      text += first;
    } else {
      count = std::min(pattern.find_first_not_of(first), pattern.size());
      BECK_ASSIGN(const std::string field,
                  date_field(first, count, time, static_cast<int>(epoch_ms % 1000)));
      text += field;
    }
    pattern.remove_prefix(count);
  }
  if (is_quoted) {
    return failure("a single quote is not closed; write two for a literal one");
  }
  return text;
}

} // namespace beck::pipeline::perf
