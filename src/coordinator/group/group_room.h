#pragma once

#include "base/result.h"

namespace beck::coordinator {

/// A shard that has more in its log still loads them all.
constexpr size_t max_groups_per_shard = 100'000;

/// Whether a shard with so many may make another group. Fails with POLICY_VIOLATION.
Status check_room_for_group(size_t groups);

} // namespace beck::coordinator
