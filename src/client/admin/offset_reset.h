#pragma once

#include "client/admin/group_offsets.h"

namespace beck::client {

/// Where a group's offsets are to go.
struct ResetTarget {
  enum class Kind : uint8_t {
    earliest,
    latest,
    /// Where they are, and the end for a partition that has none.
    current,
    offset,
    shift,
    /// The first record at or after a time.
    time,
    listed,
  };

  Kind kind = Kind::current;
  /// The offset, the distance or the time.
  int64_t amount = 0;
  Offsets listed;
};

struct ResetPlan {
  Offsets offsets;
  /// Where the offset is not the one asked for, and why.
  std::vector<std::string> remarks;
};

/// Works out the new offsets and commits nothing. It fails if a partition does not exist or has no
/// leader. With `Kind::listed` the list names the partitions.
Result<ResetPlan> plan_reset(Admin& admin, const std::string& group, Partitions partitions,
                             const ResetTarget& target);

} // namespace beck::client
