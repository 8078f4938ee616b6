#pragma once

#include "controller/decisions.h"

// Which brokers hold new partitions.

namespace beck::controller {

/// The replicas of each new partition, the preferred leader first.
using Placement = std::vector<std::vector<NodeId>>;

/// Spreads partitions over the active brokers in turn, from one that `seed` picks.
Result<Placement> place_partitions(const metadata::ClusterImage& image, int64_t count,
                                   int64_t replication_factor, uint64_t seed);

/// Checks a placement that a client chose. Fails with INVALID_REPLICA_ASSIGNMENT.
Status check_placement(const metadata::ClusterImage& image, const Placement& placement,
                       size_t replication_factor);

/// Adds the records for a valid placement, numbering the partitions from `first_index`.
void add_partition_records(const metadata::ClusterImage& image, Uuid topic_id, int32_t first_index,
                           const Placement& placement, Records& records);

} // namespace beck::controller
