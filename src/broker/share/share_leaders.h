#pragma once

#include "broker/endpoints.h"
#include "broker/services.h"
#include "protocol/api/share_parts.h"
#include "replica/cluster_view.h"

#include <set>

namespace beck::broker {

/// In a response to ShareFetch or ShareAcknowledge, tells who leads the partitions that were asked
/// of the wrong broker, and where those are (KIP-951).
void point_to_share_leaders(auto& response, const auto& caller) {
  if (!caller.slot.is_awaited()) {
    return; // The broker may be stopping, and have no view any more.
  }
  const auto image = caller.services.view()->image;
  std::set<NodeId> leaders;
  for (auto& [topic_id, partitions] : response.responses) {
    for (auto& partition : partitions) {
      if (!calls_for_leader(partition.error_code)) {
        continue;
      }
      const metadata::Topic* topic = image->find_topic(topic_id);
      const int32_t index = partition.partition_index;
      const bool exists = topic != nullptr && index >= 0 && index < std::ssize(topic->partitions);
      const metadata::PartitionState& state =
          exists ? topic->partitions[index] : metadata::PartitionState();
      partition.current_leader = {state.leader, state.leader_epoch};
      leaders.insert(state.leader);
    }
  }
  for (const NodeId leader : leaders) {
    add_endpoint(response.node_endpoints, *image, leader, *caller.peer);
  }
}

} // namespace beck::broker
