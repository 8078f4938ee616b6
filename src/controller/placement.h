#pragma once

#include "controller/decisions.h"

// Which brokers hold new partitions.

namespace beck::controller {

/// The replicas of each new partition, the preferred leader first.
using Placement = std::vector<std::vector<NodeId>>;

/// The running brokers lead in turn, from one that `seed` picks, and each partition gets as many
/// racks as it can. As in Kafka a fenced broker may follow, if too few others can.
Result<Placement> place_partitions(const DecisionContext& situation, int64_t count,
                                   int64_t replication_factor, uint64_t seed);

// These check what a client chose, and fail with INVALID_REPLICA_ASSIGNMENT.
Status check_replicas(const DecisionContext& situation, const std::vector<NodeId>& replicas);
/// For new partitions, each of which needs a broker that can lead it.
Status check_placement(const DecisionContext& situation, const Placement& placement,
                       size_t replication_factor);

/// Where a registered broker's new replica is until the broker says otherwise.
Uuid first_directory(const metadata::ClusterImage& image, NodeId broker);

/// Adds the records for a valid placement, numbering the partitions from `first_index`.
void add_partition_records(const metadata::ClusterImage& image, Uuid topic_id, int32_t first_index,
                           const Placement& placement, Records& records);

} // namespace beck::controller
