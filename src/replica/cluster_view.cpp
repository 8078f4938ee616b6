#include "replica/cluster_view.h"

namespace beck::replica {

std::optional<Address> ClusterView::peer_address(NodeId broker) const {
  if (const auto found = image->brokers.find(broker); found != image->brokers.end()) {
    for (const auto& endpoint : found->second.end_points) {
      if (endpoint.name == inter_broker_listener) {
        return Address{endpoint.host, endpoint.port};
      }
    }
  }
  return std::nullopt;
}

Result<LocalReplica> ClusterView::find(Uuid topic_id, int32_t index) const {
  const std::string* name = image->topic_names.find(topic_id);
  return name != nullptr ? find(*name, index) : Error{ErrorCode::unknown_topic_id};
}

Result<LocalReplica> ClusterView::find(std::string_view name, int32_t index) const {
  const HostedTopic* topic = topics.find(name);
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
    return Error{ErrorCode::unknown_topic_or_partition};
  }
  if (!topic->partitions[index]) {
    return Error{ErrorCode::not_leader_or_follower};
  }
  return LocalReplica{topic->partitions[index].get(), topic->config.get()};
}

} // namespace beck::replica
