#pragma once

#include "client/admin/replicas.h"

// The arithmetic of a reassignment, with no cluster.

namespace beck::client {

/// Gives each partition as many replicas as it has, on the brokers of `racks`. A partition's
/// replicas are in as many racks as they can be; after that, leaders and replicas are spread
/// evenly. Brokers whose racks do not matter all have the same.
Result<Assignment> propose_assignment(const Assignment& current,
                                      const std::map<NodeId, std::string>& racks);

/// Where a limit on the rate of replication has to be set (KIP-73).
struct ThrottledReplicas {
  /// Each is "PARTITION:BROKER,...".
  struct Lists {
    std::string leaders;
    std::string followers;
  };

  std::map<std::string, Lists> topics;
  std::set<NodeId> brokers;
};

/// For the moves under way, and for going from `current` to `target`, which have the same keys.
ThrottledReplicas throttled_replicas(const std::map<TopicPartition, Reassignment>& under_way,
                                     const Assignment& current, const Assignment& target);

} // namespace beck::client
