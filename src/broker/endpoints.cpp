#include "broker/endpoints.h"

#include "broker/services.h"

namespace beck::broker {
namespace {

const metadata::Broker* find_live(const metadata::ClusterImage& image, NodeId id) {
  const auto found = image.brokers.find(id);
  return found != image.brokers.end() && !found->second.fenced ? &found->second : nullptr;
}

} // namespace

std::optional<Address> address_of(const metadata::Broker& broker, const Envelope& caller) {
  if (broker.broker_id == caller.services.node_id) {
    return caller.peer->broker_address;
  }
  for (const auto& endpoint : broker.end_points) {
    if (endpoint.name == caller.peer->listener_name) {
      return Address{endpoint.host, endpoint.port};
    }
  }
  return std::nullopt;
}

std::optional<Address> live_address_of(const metadata::ClusterImage& image, NodeId broker,
                                       const Envelope& caller) {
  const metadata::Broker* live = find_live(image, broker);
  return live != nullptr ? address_of(*live, caller) : std::nullopt;
}

std::vector<NodeId> offline_replicas(const metadata::ClusterImage& image,
                                     const metadata::PartitionState& partition) {
  std::vector<NodeId> offline;
  for (const NodeId replica : partition.replicas) {
    if (find_live(image, replica) == nullptr) {
      offline.push_back(replica);
    }
  }
  return offline;
}

} // namespace beck::broker
