#pragma once

#include "base/logging.h"
#include "base/text.h"
#include "base/time_text.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// As parse_time, with a warning for a bare number that is unlikely to mean milliseconds.
inline std::optional<int64_t> parse_time_flag(std::string_view flag, std::string_view text,
                                              int64_t now_ms) {
  constexpr int64_t start_of_1973_ms = 94'694'400'000;
  const int64_t number = parse_number<int64_t>(text).value_or(0);
  if (number > 0 && number < start_of_1973_ms) {
    std::string advice = fmt::format("an age needs a unit, as in {}s", number);
    if (number >= start_of_1973_ms / 1000) {
      advice = fmt::format("if it is in seconds, write {}000", number);
    } else if (number >= 1970 && number < 2200) {
      advice = fmt::format("if it is a year, write {}-01-01", number);
    } else if (number >= 1970'01'01 && number < 2200'01'01) {
      advice = "if it is a date, write it as YYYY-MM-DD";
    }
    log_warning("--{} {} is taken as epoch milliseconds, which is before 1973; {}", flag, text,
                advice);
  }
  return parse_time(text, now_ms);
}

/// The time that a flag has, if it is given.
inline Result<std::optional<int64_t>> time_flag(const Arguments& arguments, std::string_view flag,
                                                int64_t now_ms) {
  const auto text = arguments.value(flag);
  const auto time = text ? parse_time_flag(flag, *text, now_ms) : std::nullopt;
  if (text && !time) {
    return usage_error("--{} takes epoch milliseconds, a time such as 2025-10-18T17:10:00Z or an "
                       "age such as 15m, not '{}'",
                       flag, *text);
  }
  return time;
}

} // namespace beck::cmd
