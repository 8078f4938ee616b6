#pragma once

#include "node.h"

namespace beck::simulation {

/// A broker as far as the controller can tell: it registers, sends heartbeats, takes producer ids,
/// changes the in-sync sets of what it leads, and now and then stops, dies or loses its records.
class Broker {
public:
  /// Begins at once.
  Broker(Cluster& cluster, NodeId id);

  /// From now on it only sees to being registered and unfenced.
  void calm() { is_calm_ = true; }
  /// It may come back with a new disk, with no records on its old one, or with an older copy.
  void die();
  /// Whether the committed log has this very run of it as active.
  bool is_serving() const;

private:
  void tick();
  void restart(bool is_clean);
  void register_itself();
  void send_heartbeat(const Image& own);
  void assign_directories(const metadata::ClusterImage& image);
  void take_producer_ids();
  void alter_partition(const metadata::ClusterImage& image);

  Cluster& cluster_;
  Chance& chance_ = cluster_.stage.chance;
  const NodeId id_;
  Uuid directory_ = chance_.id();
  Uuid incarnation_ = chance_.id();
  BrokerEpoch epoch_;
  BrokerEpoch previous_epoch_;
  bool is_stopping_ = false;
  int64_t down_until_ms_ = 0;
  bool is_calm_ = false;
};

/// The levels of every feature, as a broker or a controller states them.
template <class Feature> std::vector<Feature> supported_features() {
  std::vector<Feature> supported;
  for (const metadata::Feature& feature : metadata::features) {
    supported.push_back({std::string(feature.name), feature.oldest, feature.newest});
  }
  return supported;
}

} // namespace beck::simulation
