#pragma once

#include "client/admin/lag_counter.h"

namespace beck::client {

/// How far a group has got in one partition. What is not known is unset.
struct PartitionLag {
  TopicPartition partition;
  CommittedOffset committed;
  Offset log_start;
  Offset log_end;
  /// Points into the group's description. Null if the partition is assigned to nobody.
  const MemberDescription* owner = nullptr;
  /// Whether it has a lag even with no commit, which is then all that the partition holds.
  bool counts_from_start = false;
  /// Only after count_lag(), and only if the row has a lag.
  std::optional<Backlog> backlog;

  /// In records after count_lag(), and then unknown for an offset past the end. Before, as in
  /// Kafka's tools, it is the end less the offset, and may be negative.
  std::optional<int64_t> lag() const;
};

/// For each partition that is assigned or has a committed offset, in order. A partition that has
/// no leader is not waited for.
Result<std::vector<PartitionLag>> measure_lag(Admin& admin, const GroupDescription& group);

/// Gives each row that has a lag its backlog, and returns those.
std::vector<Backlog> count_lag(LagCounter& counter, std::vector<PartitionLag>& rows);

} // namespace beck::client
