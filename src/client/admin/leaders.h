#pragma once

#include "client/admin/topics.h"

// Requests that each partition's leader answers.

namespace beck::client {

using Partitions = std::set<TopicPartition>;
using PartitionFailures = std::map<TopicPartition, Error>;

/// Calls `ask` with each leader and its partitions, and again, following the leaders, for those
/// whose failure may pass. `ask` notes in `failures` the partitions that failed.
void ask_leaders(Admin& admin, Partitions pending, PartitionFailures& failures,
                 const Callback<void(NodeId leader, const Partitions& led)>& ask);

std::set<std::string> topics_of(const Partitions& partitions);
Partitions partitions_of(const Topics& topics);

/// Fails with UNKNOWN_TOPIC_OR_PARTITION or LEADER_NOT_AVAILABLE.
Result<NodeId> leader_of(const TopicPartition& partition, const Topics& topics);

/// Leaves out those that have none.
std::map<NodeId, Partitions> group_by_leader(const Partitions& partitions, const Topics& topics);

/// A leader's refusal. The metadata has the partition, so a leader that does not has yet to hear of
/// it, and that passes.
Error leader_error(ErrorCode code, std::string_view what,
                   const std::optional<std::string>& message = std::nullopt);

} // namespace beck::client
