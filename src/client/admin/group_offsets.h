#pragma once

#include "client/admin/groups.h"

namespace beck::client {

struct CommittedOffset {
  Offset offset;
  LeaderEpoch leader_epoch;
};

using CommittedOffsets = std::map<TopicPartition, CommittedOffset>;

/// All that a group has committed. A group that does not exist has none.
Result<CommittedOffsets> fetch_group_offsets(Admin& admin, const std::string& group);

/// Commits from outside the group, which must have no members.
Status commit_group_offsets(Admin& admin, const std::string& group, const Offsets& offsets);

/// What became of each partition. It fails as a whole if the group cannot be changed at all.
Result<std::map<TopicPartition, ErrorCode>>
delete_group_offsets(Admin& admin, const std::string& group, const Partitions& partitions);

/// How far a group has got in one partition. What is not known is unset.
struct PartitionLag {
  TopicPartition partition;
  CommittedOffset committed;
  Offset log_end;
  /// Points into the group's description. Null if the partition is assigned to nobody.
  const MemberDescription* owner = nullptr;

  std::optional<int64_t> lag() const {
    return committed.offset.is_set() && log_end.is_set() ? std::optional(log_end - committed.offset)
                                                         : std::nullopt;
  }
};

/// For each partition that is assigned or has a committed offset, in order. A partition that has
/// no leader is not waited for.
Result<std::vector<PartitionLag>> measure_lag(Admin& admin, const GroupDescription& group);

} // namespace beck::client
