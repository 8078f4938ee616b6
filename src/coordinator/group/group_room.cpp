#include "coordinator/group/group_room.h"

#include "base/logging.h"
#include "base/warning_limiter.h"

namespace beck::coordinator {

Status check_room_for_group(size_t groups) {
  if (groups < max_groups_per_shard) {
    return {};
  }
  Error error = failure(ErrorCode::policy_violation,
                        "a partition of __consumer_offsets has the limit of {} groups; delete "
                        "those that are unused, or lower offsets.retention.minutes",
                        max_groups_per_shard);
  // The answers to JoinGroup and OffsetCommit have no room for these words.
  static WarningLimiter limiter;
  if (limiter.allows()) {
    log_warning("refusing new groups: {}", error.message);
  }
  return error;
}

} // namespace beck::coordinator
