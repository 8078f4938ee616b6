#pragma once

#include <cstdint>

namespace beck::config {

constexpr int64_t default_max_members = 20'000;

/// What a group.*.max.size allows. Kafka's default, the greatest int32, would be no limit at all.
constexpr int64_t members_allowed_by(int64_t max_size) {
  return max_size == INT32_MAX ? default_max_members : max_size;
}

} // namespace beck::config
