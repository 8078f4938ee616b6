#pragma once

#include "client/admin/groups.h"

namespace beck::client {

struct CommittedOffset {
  Offset offset;
  LeaderEpoch leader_epoch;
  /// Whatever the consumer has committed with it.
  std::string metadata;
};

using CommittedOffsets = std::map<TopicPartition, CommittedOffset>;

/// All that a group has committed. A group that does not exist has none.
Result<CommittedOffsets> fetch_group_offsets(Admin& admin, const std::string& group);

/// The same for every consumer group and streams group that has an offset in one of `topics`, with
/// only those offsets.
Result<std::map<std::string, CommittedOffsets>>
fetch_offsets_of_all_groups(Admin& admin, const std::set<std::string>& topics);

/// Commits from outside the group, which must have no members. Many offsets take several
/// requests, and an error says if some of those had succeeded.
Status commit_group_offsets(Admin& admin, const std::string& group, const Offsets& offsets);
Status commit_with_metadata(Admin& admin, const std::string& group,
                            const CommittedOffsets& offsets);

/// What became of each partition. It fails as a whole if the group cannot be changed at all.
Result<std::map<TopicPartition, ErrorCode>>
delete_group_offsets(Admin& admin, const std::string& group, const Partitions& partitions);

/// As delete_group(). Apache Kafka refuses a group whose offsets do not fit one batch, and then
/// this deletes the offsets first.
Status delete_group_of_any_width(Admin& admin, const std::string& group);

} // namespace beck::client
