#pragma once

#include "base/shared_map.h"
#include "config/broker_settings.h"
#include "protocol/records/controller_records.h"
#include "security/policies.h"

namespace beck::metadata {

struct PartitionState {
  std::vector<NodeId> replicas;
  std::vector<NodeId> in_sync;
  std::vector<NodeId> adding;
  std::vector<NodeId> removing;
  /// Out of sync, yet known to hold every committed record (KIP-966).
  std::vector<NodeId> eligible_leaders;
  std::vector<NodeId> last_known_eligible;
  NodeId leader;
  LeaderEpoch leader_epoch;
  int32_t partition_epoch = -1;
  /// One for each replica: the id of its data directory, or a reserved one (KIP-858).
  std::vector<Uuid> directories;
  int8_t leader_recovery_state = 0;
};

struct Topic {
  std::string name;
  Uuid id;
  std::vector<PartitionState> partitions;

  /// Null if there is none.
  const PartitionState* find_partition(int32_t index) const {
    return index >= 0 && index < std::ssize(partitions) ? &partitions[index] : nullptr;
  }
};

/// A broker as it registered, with later changes applied.
using Broker = protocol::RegisterBrokerRecord;

/// Whether a replica that is assigned to this directory is on a working disk (KIP-858).
bool is_online(Uuid directory, const Broker& broker);

/// The cluster as of one offset of the metadata log. ImageBuilder makes them; once made, one is
/// immutable and any thread may read it.
struct ClusterImage {
  /// The offset after the last record applied.
  Offset end_offset{0};
  std::map<std::string, int16_t, std::less<>> feature_levels;
  std::map<NodeId, Broker> brokers;
  std::map<NodeId, protocol::RegisterControllerRecord> controllers;
  /// By broker id, and under "" those for all brokers.
  std::map<std::string, Properties, std::less<>> broker_configs;
  ProducerId next_producer_id{0};

  SharedMap<std::string, Topic> topics;
  SharedMap<Uuid, std::string, UuidHash> topic_names;
  SharedMap<std::string, Properties> topic_configs;
  /// By collision_key(), for the names that have one.
  SharedMap<std::string, std::string> topics_by_collision_key;

  SharedMap<std::string, Properties> group_configs;
  std::shared_ptr<const security::Policies> policies = std::make_shared<security::Policies>();

  /// 0 for a feature that is not set.
  int16_t feature_level(std::string_view name) const;
  const Topic* find_topic(Uuid id) const;
  /// Sorted.
  std::vector<const Topic*> all_topics() const;
  /// Null unless it is registered, with this epoch.
  const Broker* find_broker(NodeId id, BrokerEpoch epoch) const;
  /// Whether a broker besides this one is registered.
  bool has_broker_besides(NodeId broker) const { return brokers.size() > brokers.count(broker); }
  bool has_active_broker_besides(NodeId broker) const;
  /// Registered, not fenced and not shutting down.
  bool is_active(NodeId broker) const;

  /// The dynamic settings of a topic, a broker or a group, by protocol::resource_type.
  const Properties& configs_of(int8_t resource_type, std::string_view name) const;
  /// What a broker started with `fixed` now runs with.
  config::BrokerSettings settings_of(NodeId broker, const Properties& fixed) const;
};

bool has(const std::vector<NodeId>& nodes, NodeId node);

/// Kafka's metrics do not tell '.' from '_', so two topics may not differ only in those.
/// Nothing for a name with neither.
std::optional<std::string> collision_key(std::string_view topic);

} // namespace beck::metadata
