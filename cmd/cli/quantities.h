#pragma once

#include "base/time_text.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// Milliseconds, from a flag such as "30s" or "1h30m"; a bare number is milliseconds already.
inline Result<std::optional<int64_t>> duration_flag(const Arguments& arguments,
                                                    std::string_view flag) {
  const auto text = arguments.value(flag);
  if (!text) {
    return std::nullopt;
  }
  const auto bare = parse_number<int64_t>(*text);
  const auto duration_ms = bare ? bare : parse_duration(*text);
  if (!duration_ms || *duration_ms < 0) {
    return usage_error("--{} takes a time such as 500ms, 30s or 1h30m, not '{}'", flag, *text);
  }
  return std::min(*duration_ms, INT64_MAX / 4);
}

} // namespace beck::cmd
