#include "broker/endpoints.h"

#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {
namespace {

const metadata::Broker* find_live(const metadata::ClusterImage& image, NodeId id) {
  const auto found = image.brokers.find(id);
  return found != image.brokers.end() && !found->second.fenced ? &found->second : nullptr;
}

std::vector<NodeId> offline_replicas(const metadata::ClusterImage& image,
                                     const metadata::PartitionState& partition) {
  std::vector<NodeId> offline;
  for (size_t i = 0; i < partition.replicas.size(); ++i) {
    const metadata::Broker* broker = find_live(image, partition.replicas[i]);
    if (broker == nullptr || !metadata::is_online(partition.directories[i], *broker)) {
      offline.push_back(partition.replicas[i]);
    }
  }
  return offline;
}

} // namespace

std::optional<Address> address_of(const metadata::Broker& broker, const server::Peer& caller) {
  if (broker.broker_id == caller.broker_id) {
    return caller.broker_address;
  }
  for (const auto& endpoint : broker.end_points) {
    if (endpoint.name == caller.listener_name) {
      return Address{endpoint.host, endpoint.port};
    }
  }
  return std::nullopt;
}

std::optional<Address> live_address_of(const metadata::ClusterImage& image, NodeId broker,
                                       const server::Peer& caller) {
  const metadata::Broker* live = find_live(image, broker);
  return live != nullptr ? address_of(*live, caller) : std::nullopt;
}

metadata::AvailabilityOf availability_for(const metadata::ClusterImage& image,
                                          const server::Peer& caller) {
  return [&image, &caller](const metadata::PartitionState& state) {
    return metadata::Availability{live_address_of(image, state.leader, caller) ? state.leader
                                                                               : NodeId(),
                                  offline_replicas(image, state)};
  };
}

std::pair<NodeId, LeaderEpoch> known_leader(const replica::ClusterView& view, Uuid topic_id,
                                            std::string_view name, int32_t index) {
  const metadata::Topic* topic =
      topic_id.is_set() ? view.image->find_topic(topic_id) : view.image->topics.find(name);
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
    return {};
  }
  // A replica hears of a change before the view that has it is out.
  const auto hosted = view.find(topic->name, index);
  const metadata::PartitionState& state = topic->partitions[index];
  return hosted ? hosted->partition->leader() : std::pair(state.leader, state.leader_epoch);
}

} // namespace beck::broker
