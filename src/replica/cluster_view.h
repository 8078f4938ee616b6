#pragma once

#include "base/address.h"
#include "config/log_config.h"
#include "metadata/cluster_image.h"

namespace beck::replica {

class Partition;

struct HostedTopic {
  Uuid id;
  std::shared_ptr<const config::LogConfig> config;
  /// By index; null where this broker has no replica.
  std::vector<std::shared_ptr<Partition>> partitions;
};

/// A replica, and its topic's settings. Both last as long as the view that they came from.
struct LocalReplica {
  Partition* partition = nullptr;
  const config::LogConfig* config = nullptr;
};

/// An image, and what this broker has made of it. Immutable, so any thread may read it.
struct ClusterView {
  std::shared_ptr<const metadata::ClusterImage> image = std::make_shared<metadata::ClusterImage>();
  config::BrokerSettings settings;
  /// Parsed once, since every fetch needs it.
  int64_t fetch_max_bytes = 0;
  /// The name of the listener on which brokers reach each other.
  std::string inter_broker_listener;
  SharedMap<std::string, HostedTopic> topics;

  /// Where another broker listens for brokers, even if it is fenced.
  std::optional<Address> peer_address(NodeId broker) const;

  /// Fails with UNKNOWN_TOPIC_OR_PARTITION or NOT_LEADER_OR_FOLLOWER.
  Result<LocalReplica> find(std::string_view name, int32_t index) const;
  /// Or with UNKNOWN_TOPIC_ID.
  Result<LocalReplica> find(Uuid topic_id, int32_t index) const;
};

/// Calls `visit(Partition&)`.
void for_each_partition(const SharedMap<std::string, HostedTopic>& topics, const auto& visit) {
  topics.for_each([&](const std::string&, const HostedTopic& topic) {
    for (const auto& partition : topic.partitions) {
      if (partition) {
        visit(*partition);
      }
    }
  });
}

} // namespace beck::replica
