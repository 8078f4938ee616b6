#pragma once

#include "metadata/cluster_image.h"
#include "metadata/topic_description.h"
#include "replica/cluster_view.h"
#include "server/request_context.h"

#include <algorithm>

namespace beck::broker {

/// Where the caller can reach a broker: nothing if that has no listener of the caller's name.
std::optional<Address> address_of(const metadata::Broker& broker, const server::Peer& caller);

/// As address_of(), and nothing for a broker that is fenced or unknown.
std::optional<Address> live_address_of(const metadata::ClusterImage& image, NodeId broker,
                                       const server::Peer& caller);

/// The leader if the caller can reach it, and the replicas that are on no live broker or in a
/// directory that has failed. Both arguments outlive the result.
metadata::AvailabilityOf availability_for(const metadata::ClusterImage& image,
                                          const server::Peer& caller);

/// The leader of a partition of a topic that is given by its id or else its name. Unset if there is
/// none.
std::pair<NodeId, LeaderEpoch> known_leader(const replica::ClusterView& view, Uuid topic_id,
                                            std::string_view name, int32_t index);

/// Whether a client that gets this error is told who leads (KIP-951).
constexpr bool calls_for_leader(ErrorCode code) {
  return code == ErrorCode::not_leader_or_follower || code == ErrorCode::fenced_leader_epoch;
}

/// Adds a broker to the `node_endpoints` of a response, if it is live and not there yet.
void add_endpoint(auto& endpoints, const metadata::ClusterImage& image, NodeId broker,
                  const server::Peer& caller) {
  const auto address = live_address_of(image, broker, caller);
  if (address && std::ranges::none_of(endpoints, [&](auto& it) { return it.node_id == broker; })) {
    endpoints.push_back({broker, address->host, address->port, image.brokers.at(broker).rack});
  }
}

} // namespace beck::broker
