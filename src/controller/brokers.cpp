#include "controller/duplicates.h"
#include "controller/partition_changes.h"
#include "protocol/unregistration.h"
#include "storage/meta_properties.h"

#include <algorithm>

// Brokers coming and going (KIP-631), and the elections that follow.

namespace beck::controller {
namespace {

using metadata::Broker;
using metadata::ClusterImage;
using metadata::has;
using metadata::PartitionState;
using protocol::BrokerHeartbeatRequest;
using protocol::BrokerRegistrationChangeRecord;
using protocol::BrokerRegistrationRequest;

constexpr int32_t producer_ids_per_block = 1000;
// In a BrokerRegistrationChangeRecord.
constexpr int8_t set_flag = 1;
constexpr int8_t clear_flag = -1;

void withdraw(const DecisionContext& situation, NodeId broker, Records& records) {
  PartitionChanges(situation, records)
      .revise_all([&](const PartitionState& state) { return has(state.in_sync, broker); },
                  {.leaving = broker});
}

/// The same for the last run of a broker that registers anew, and may have lost records since.
void withdraw_last_run(const DecisionContext& situation, const Broker& next, bool was_clean,
                       Records& records) {
  const NodeId id = next.broker_id;
  const auto has_lost_directory = [&](const PartitionState& state) {
    return state.replicas.size() > 1 && has(state.replicas, id) &&
           !metadata::is_online(directory_of(state, id), next);
  };
  PartitionChanges changes(situation, records);
  changes.revise_all(
      [&](const PartitionState& state) {
        return (has(state.in_sync, id) || (!was_clean && has(state.eligible_leaders, id))) &&
               !has_lost_directory(state);
      },
      {.leaving = id, .may_have_lost_data = !was_clean});
  changes.revise_all(has_lost_directory,
                     {.leaving = id, .may_have_lost_data = true, .has_lost_directory = true});
}

bool leads_anything(const ClusterImage& image, NodeId broker) {
  return std::ranges::any_of(image.all_topics(), [&](const metadata::Topic* topic) {
    return std::ranges::count(topic->partitions, broker, &PartitionState::leader) > 0;
  });
}

bool has_usable_directories(const ClusterImage& image, const BrokerRegistrationRequest& request) {
  const auto is_taken = [&](Uuid directory) {
    return std::ranges::any_of(image.brokers, [&](const auto& entry) {
      return entry.first != request.broker_id &&
             std::ranges::count(entry.second.log_dirs, directory) > 0;
    });
  };
  const std::vector<Uuid>& directories = request.log_dirs;
  return !directories.empty() && repeated_keys(directories, std::identity()).empty() &&
         std::ranges::none_of(directories, storage::is_reserved_directory_id) &&
         std::ranges::none_of(directories, is_taken);
}

ErrorCode check_features(const DecisionContext& situation,
                         const BrokerRegistrationRequest& request) {
  auto levels = situation.image.feature_levels;
  levels[std::string(metadata::kraft_version_feature)] = situation.quorum.kraft_version;
  for (const auto& feature : request.features) {
    const int16_t level = levels[feature.name];
    if (level < feature.min_supported_version || level > feature.max_supported_version) {
      return ErrorCode::unsupported_version;
    }
    levels.erase(feature.name);
  }
  if (levels.contains(metadata::metadata_version_feature)) {
    return ErrorCode::invalid_registration;
  }
  return std::ranges::all_of(levels, [](const auto& entry) { return entry.second == 0; })
             ? ErrorCode::none
             : ErrorCode::unsupported_version;
}

ErrorCode check_registration(const DecisionContext& situation,
                             const BrokerRegistrationRequest& request, const Broker* earlier) {
  if (request.cluster_id != situation.cluster_id) {
    return ErrorCode::inconsistent_cluster_id;
  }
  // The last run is known to be over if it was in this process's place, or left its epoch on the
  // disk as it stopped. Otherwise only its session can tell.
  const bool is_own = request.broker_id == situation.quorum.self && !situation.is_remote;
  if (earlier != nullptr && earlier->incarnation_id != request.incarnation_id && !is_own &&
      earlier->broker_epoch != request.previous_broker_epoch &&
      situation.sessions.is_live(request.broker_id)) {
    return ErrorCode::duplicate_broker_registration;
  }
  if (request.is_migrating_zk_broker) {
    return ErrorCode::broker_id_not_registered;
  }
  if (situation.metadata_version() >= metadata::metadata_version::directories &&
      !has_usable_directories(situation.image, request)) {
    return ErrorCode::invalid_registration;
  }
  return situation.quorum.checks_broker_features ? check_features(situation, request)
                                                 : ErrorCode::none;
}

/// Takes the replicas in failed directories out of service. False if no directory is newly lost.
bool give_up_directories(const DecisionContext& situation, const Broker& broker,
                         const std::vector<Uuid>& offline, Records& records) {
  const auto is_offline = [&](Uuid id) { return std::ranges::count(offline, id) > 0; };
  std::vector<Uuid> online = broker.log_dirs;
  if (std::erase_if(online, is_offline) == 0 || online.empty()) {
    return false;
  }
  const NodeId id = broker.broker_id;
  PartitionChanges(situation, records)
      .revise_all(
          [&](const PartitionState& state) {
            return has(state.replicas, id) && is_offline(directory_of(state, id));
          },
          {.leaving = id});
  records.emplace_back(BrokerRegistrationChangeRecord{
      .broker_id = id, .broker_epoch = broker.broker_epoch, .log_dirs = std::move(online)});
  return true;
}

/// Returns whether the broker may stop now.
bool shut_down(const DecisionContext& situation, const Broker& broker, bool wants_fence,
               Records& records) {
  const ClusterImage& image = situation.image;
  const NodeId id = broker.broker_id;
  if (broker.fenced) {
    return true;
  }
  const bool must_wait =
      leads_anything(image, id) || (broker.in_controlled_shutdown &&
                                    !situation.sessions.is_controlled_shutdown_complete(image, id));
  const bool skips_handover = wants_fence && !broker.in_controlled_shutdown;
  if (!must_wait || skips_handover || !image.has_active_broker_besides(id)) {
    records = fence(situation, broker);
    return true;
  }
  if (!broker.in_controlled_shutdown) {
    records.emplace_back(BrokerRegistrationChangeRecord{id, broker.broker_epoch, 0, set_flag});
  }
  withdraw(situation, id, records);
  return false;
}

void unfence(const DecisionContext& situation, const Broker& broker, Records& records) {
  const NodeId id = broker.broker_id;
  records.emplace_back(BrokerRegistrationChangeRecord{id, broker.broker_epoch, clear_flag});
  PartitionChanges(situation, records)
      .revise_all(
          [&](const PartitionState& state) {
            return !state.leader.is_set() && has(state.replicas, id);
          },
          {.arriving = id});
}

/// A replica that is still being added, or whose broker is unregistered, is no other.
bool is_only_replica(const ClusterImage& image, const PartitionState& state, NodeId broker) {
  const auto others = without(state.replicas, without(state.adding, state.in_sync));
  return has(others, broker) && std::ranges::none_of(others, [&](NodeId id) {
           return id != broker && image.brokers.contains(id);
         });
}

Status check_unregistration(const DecisionContext& situation, NodeId id) {
  const ClusterImage& image = situation.image;
  if (!image.brokers.contains(id)) {
    return failure(ErrorCode::broker_id_not_registered, "broker {} is not registered", id);
  }
  if (id == situation.quorum.self &&
      (!situation.quorum.accepts_other_nodes || !image.has_broker_besides(id))) {
    return failure(ErrorCode::invalid_request,
                   "broker {} is this lone node, which could serve nothing afterwards", id);
  }
  for (const metadata::Topic* topic : image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      if (is_only_replica(image, topic->partitions[index], id)) {
        return protocol::holds_only_replica(id, {topic->name, index});
      }
    }
  }
  return !image.brokers.at(id).fenced || situation.sessions.is_running(id)
             ? protocol::is_still_live(id)
             : Status();
}

} // namespace

Records fence(const DecisionContext& situation, const Broker& broker) {
  Records records;
  withdraw(situation, broker.broker_id, records);
  records.emplace_back(
      BrokerRegistrationChangeRecord{broker.broker_id, broker.broker_epoch, set_flag});
  return records;
}

Decision<protocol::BrokerRegistrationResponse> decide(const DecisionContext& situation,
                                                      const BrokerRegistrationRequest& request) {
  const auto found = situation.image.brokers.find(request.broker_id);
  const Broker* earlier = found != situation.image.brokers.end() ? &found->second : nullptr;
  Decision<protocol::BrokerRegistrationResponse> decision;
  decision.response.error_code = check_registration(situation, request, earlier);
  if (decision.response.error_code != ErrorCode::none) {
    return decision;
  }
  Broker record{.broker_id = request.broker_id,
                .incarnation_id = request.incarnation_id,
                .rack = request.rack,
                .log_dirs = request.log_dirs};
  for (const auto& each : request.listeners) {
    record.end_points.push_back({each.name, each.host, each.port, each.security_protocol});
  }
  for (const auto& each : request.features) {
    record.features.push_back({each.name, each.min_supported_version, each.max_supported_version});
  }
  if (earlier != nullptr && earlier->incarnation_id == request.incarnation_id) {
    record.broker_epoch = earlier->broker_epoch;
    record.fenced = earlier->fenced;
    record.in_controlled_shutdown = earlier->in_controlled_shutdown;
  } else {
    // The new leader epochs also let clients notice if a power cut took the end of a log.
    const bool was_clean =
        earlier != nullptr && earlier->broker_epoch == request.previous_broker_epoch;
    withdraw_last_run(situation, record, was_clean, decision.records);
    record.broker_epoch = BrokerEpoch((situation.next_offset + std::ssize(decision.records)).value);
  }
  decision.response.broker_epoch = record.broker_epoch;
  decision.records.emplace_back(std::move(record));
  return decision;
}

Decision<protocol::BrokerHeartbeatResponse> decide(const DecisionContext& situation,
                                                   const BrokerHeartbeatRequest& request) {
  const Broker* broker = situation.image.find_broker(request.broker_id, request.broker_epoch);
  if (broker == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  Records records;
  protocol::BrokerHeartbeatResponse response{
      .is_caught_up = request.current_metadata_offset.value >= broker->broker_epoch.value,
      .is_fenced = broker->fenced};
  // Both would revise the same partitions, so a change of state waits for the next heartbeat.
  if (give_up_directories(situation, *broker, request.offline_log_dirs, records)) {
    return {std::move(records), response};
  }
  if (request.want_shut_down || (broker->in_controlled_shutdown && !broker->fenced)) {
    response.is_fenced = response.should_shut_down =
        shut_down(situation, *broker, request.want_fence, records);
  } else if (request.want_fence && !broker->fenced) {
    records = fence(situation, *broker);
    response.is_fenced = true;
  } else if (!request.want_fence && broker->fenced && response.is_caught_up &&
             !broker->in_controlled_shutdown) {
    unfence(situation, *broker, records);
    response.is_fenced = false;
  }
  if (situation.metadata_version() >= metadata::metadata_version::cordoned_directories &&
      request.cordoned_log_dirs &&
      !(broker->cordoned_log_dirs &&
        std::ranges::is_permutation(*request.cordoned_log_dirs, *broker->cordoned_log_dirs))) {
    records.emplace_back(
        BrokerRegistrationChangeRecord{.broker_id = broker->broker_id,
                                       .broker_epoch = broker->broker_epoch,
                                       .cordoned_log_dirs = request.cordoned_log_dirs});
  }
  return {std::move(records), response};
}

Decision<protocol::UnregisterBrokerResponse>
decide(const DecisionContext& situation, const protocol::UnregisterBrokerRequest& request) {
  Decision<protocol::UnregisterBrokerResponse> decision;
  const NodeId id = request.broker_id;
  if (const Status allowed = check_unregistration(situation, id); !allowed) {
    set_outcome(decision.response, allowed);
    return decision;
  }
  withdraw(situation, id, decision.records);
  decision.records.emplace_back(
      protocol::UnregisterBrokerRecord{id, situation.image.brokers.at(id).broker_epoch});
  return decision;
}

Decision<protocol::AllocateProducerIdsResponse>
decide(const DecisionContext& situation, const protocol::AllocateProducerIdsRequest& request) {
  if (situation.image.find_broker(request.broker_id, request.broker_epoch) == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  const ProducerId first = situation.image.next_producer_id;
  return {{protocol::ProducerIdsRecord{request.broker_id, request.broker_epoch,
                                       ProducerId(first.value + producer_ids_per_block)}},
          {.producer_id_start = first, .producer_id_len = producer_ids_per_block}};
}

} // namespace beck::controller
