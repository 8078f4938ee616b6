#include "controller/decisions.h"
#include "metadata/features.h"

#include <algorithm>

// Brokers coming and going, and the elections that follow.

namespace beck::controller {
namespace {

using metadata::ClusterImage;
using metadata::PartitionState;
using protocol::PartitionChangeRecord;

constexpr int32_t producer_ids_per_block = 1000;

bool has(const std::vector<NodeId>& nodes, NodeId node) {
  return std::ranges::find(nodes, node) != nodes.end();
}

/// Adds a record for each partition for which `revise(state, change)` returns true.
void revise_partitions(const ClusterImage& image, Records& records, const auto& revise) {
  for (const metadata::Topic* topic : image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      PartitionChangeRecord change{.partition_id = index, .topic_id = topic->id};
      if (revise(topic->partitions[index], change)) {
        records.emplace_back(std::move(change));
      }
    }
  }
}

/// Takes a broker out of every in-sync set, unless it is the last, and gives away what it leads.
void withdraw(const ClusterImage& image, NodeId broker, Records& records) {
  revise_partitions(image, records,
                    [&](const PartitionState& state, PartitionChangeRecord& change) {
                      std::vector<NodeId> others = state.in_sync;
                      if (std::erase(others, broker) > 0 && !others.empty()) {
                        change.isr = others;
                      }
                      if (state.leader == broker) {
                        const auto heir = std::ranges::find_if(state.replicas, [&](NodeId id) {
                          return has(others, id) && image.is_active(id);
                        });
                        change.leader = heir != state.replicas.end() ? *heir : NodeId();
                      }
                      return change.isr || state.leader == broker;
                    });
}

/// Gives a broker each leaderless partition of which it is known to have everything.
void elect(const ClusterImage& image, NodeId broker, Records& records) {
  revise_partitions(image, records,
                    [&](const PartitionState& state, PartitionChangeRecord& change) {
                      if (state.leader.is_set()) {
                        return false;
                      }
                      change.leader = broker;
                      if (!state.in_sync.empty()) {
                        return has(state.in_sync, broker);
                      }
                      // Kafka's controller empties the in-sync set instead, and remembers who was
                      // in it (KIP-966).
                      change.isr = {broker};
                      change.eligible_leader_replicas = state.eligible_leaders;
                      std::erase(*change.eligible_leader_replicas, broker);
                      change.last_known_elr.emplace();
                      return has(state.eligible_leaders.empty() ? state.last_known_eligible
                                                                : state.eligible_leaders,
                                 broker);
                    });
}

const metadata::Broker* find_broker(const ClusterImage& image, NodeId id, BrokerEpoch epoch) {
  const auto found = image.brokers.find(id);
  return found != image.brokers.end() && found->second.broker_epoch == epoch ? &found->second
                                                                             : nullptr;
}

ErrorCode assign_directory(const ClusterImage& image, NodeId broker, Uuid topic_id, int32_t index,
                           Uuid directory, Records& records) {
  const metadata::Topic* topic = image.find_topic(topic_id);
  if (topic == nullptr) {
    return ErrorCode::unknown_topic_id;
  }
  if (index < 0 || index >= std::ssize(topic->partitions)) {
    return ErrorCode::unknown_topic_or_partition;
  }
  const PartitionState& state = topic->partitions[index];
  const auto replica = std::ranges::find(state.replicas, broker);
  if (replica == state.replicas.end()) {
    return ErrorCode::not_leader_or_follower;
  }
  std::vector<Uuid> directories = state.directories;
  if (std::exchange(directories[replica - state.replicas.begin()], directory) != directory) {
    records.emplace_back(PartitionChangeRecord{
        .partition_id = index, .topic_id = topic_id, .directories = std::move(directories)});
  }
  return ErrorCode::none;
}

} // namespace

Decision<protocol::BrokerRegistrationResponse>
decide(const Situation& situation, const protocol::BrokerRegistrationRequest& request) {
  Decision<protocol::BrokerRegistrationResponse> decision;
  if (request.cluster_id != situation.cluster_id) {
    decision.response.error_code = ErrorCode::inconsistent_cluster_id;
    return decision;
  }
  // An earlier incarnation that never said goodbye is replaced at once. The new leader epochs let
  // clients notice if a power cut took the end of a log.
  withdraw(situation.image, request.broker_id, decision.records);
  protocol::RegisterBrokerRecord record{
      .broker_id = request.broker_id,
      .incarnation_id = request.incarnation_id,
      .broker_epoch = BrokerEpoch((situation.next_offset + std::ssize(decision.records)).value),
      .rack = request.rack,
      .log_dirs = request.log_dirs};
  for (const auto& each : request.listeners) {
    record.end_points.push_back({each.name, each.host, each.port, each.security_protocol});
  }
  for (const auto& each : request.features) {
    record.features.push_back({each.name, each.min_supported_version, each.max_supported_version});
  }
  decision.response.broker_epoch = record.broker_epoch;
  decision.records.emplace_back(std::move(record));
  return decision;
}

Decision<protocol::BrokerHeartbeatResponse>
decide(const Situation& situation, const protocol::BrokerHeartbeatRequest& request) {
  Decision<protocol::BrokerHeartbeatResponse> decision;
  auto& [records, response] = decision;
  const NodeId id = request.broker_id;
  const metadata::Broker* broker = find_broker(situation.image, id, request.broker_epoch);
  if (broker == nullptr) {
    response.error_code = ErrorCode::stale_broker_epoch;
    return decision;
  }
  response.is_caught_up = request.current_metadata_offset.value >= broker->broker_epoch.value;
  response.should_shut_down = request.want_shut_down;
  response.is_fenced =
      request.want_fence || request.want_shut_down || (broker->fenced && !response.is_caught_up);
  if (response.is_fenced && !broker->fenced) {
    withdraw(situation.image, id, records);
    records.emplace_back(protocol::BrokerRegistrationChangeRecord{id, broker->broker_epoch, 1});
  } else if (!response.is_fenced && broker->fenced) {
    records.emplace_back(protocol::BrokerRegistrationChangeRecord{id, broker->broker_epoch, -1});
    elect(situation.image, id, records);
  }
  return decision;
}

Decision<protocol::UnregisterBrokerResponse>
decide(const Situation& situation, const protocol::UnregisterBrokerRequest& request) {
  Decision<protocol::UnregisterBrokerResponse> decision;
  const NodeId id = request.broker_id;
  const auto found = situation.image.brokers.find(id);
  if (found == situation.image.brokers.end()) {
    set_outcome(decision.response,
                failure(ErrorCode::broker_id_not_registered, "broker {} is not registered", id));
  } else if (id == situation.quorum.leader) {
    set_outcome(decision.response,
                failure(ErrorCode::invalid_request,
                        "broker {} is this lone node, which could serve nothing afterwards", id));
  } else {
    withdraw(situation.image, id, decision.records);
    decision.records.emplace_back(protocol::UnregisterBrokerRecord{id, found->second.broker_epoch});
  }
  return decision;
}

Decision<protocol::AllocateProducerIdsResponse>
decide(const Situation& situation, const protocol::AllocateProducerIdsRequest& request) {
  if (find_broker(situation.image, request.broker_id, request.broker_epoch) == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  const ProducerId first = situation.image.next_producer_id;
  return {{protocol::ProducerIdsRecord{request.broker_id, request.broker_epoch,
                                       ProducerId(first.value + producer_ids_per_block)}},
          {.producer_id_start = first, .producer_id_len = producer_ids_per_block}};
}

Decision<protocol::AssignReplicasToDirsResponse>
decide(const Situation& situation, const protocol::AssignReplicasToDirsRequest& request) {
  const ClusterImage& image = situation.image;
  if (image.feature_level(metadata::metadata_version_feature) <
      metadata::metadata_version::directories) {
    return {{}, {.error_code = ErrorCode::unsupported_version}};
  }
  if (find_broker(image, request.broker_id, request.broker_epoch) == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  Decision<protocol::AssignReplicasToDirsResponse> decision;
  for (const auto& directory : request.directories) {
    decision.response.directories.push_back({directory.id});
    auto& topics = decision.response.directories.back().topics;
    for (const auto& topic : directory.topics) {
      topics.push_back({topic.topic_id});
      for (const auto& [index] : topic.partitions) {
        topics.back().partitions.push_back(
            {index, assign_directory(image, request.broker_id, topic.topic_id, index, directory.id,
                                     decision.records)});
      }
    }
  }
  return decision;
}

} // namespace beck::controller
