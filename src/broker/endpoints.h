#pragma once

#include "broker/call.h"
#include "metadata/cluster_image.h"

namespace beck::broker {

/// Where the caller can reach a broker: nothing if that has no listener of the caller's name.
std::optional<Address> address_of(const metadata::Broker& broker, const Envelope& caller);

/// As address_of(), and nothing for a broker that is fenced or unknown.
std::optional<Address> live_address_of(const metadata::ClusterImage& image, NodeId broker,
                                       const Envelope& caller);

/// The replicas that are on no live broker.
std::vector<NodeId> offline_replicas(const metadata::ClusterImage& image,
                                     const metadata::PartitionState& partition);

} // namespace beck::broker
