#include "controller/duplicates.h"
#include "controller/partition_changes.h"

#include <algorithm>

// What brokers tell of their replicas: AlterPartition changes the ISR (KIP-497), and
// AssignReplicasToDirs says on which disks they are (KIP-858).

namespace beck::controller {
namespace {

using metadata::ClusterImage;
using metadata::has;
using metadata::PartitionState;
using protocol::AlterPartitionRequest;
using protocol::AlterPartitionResponse;

ErrorCode check_partition(const metadata::Topic* topic, int32_t index) {
  if (topic == nullptr) {
    return ErrorCode::unknown_topic_id;
  }
  return topic->find_partition(index) == nullptr ? ErrorCode::unknown_topic_or_partition
                                                 : ErrorCode::none;
}

ErrorCode check_epochs(const PartitionState& state, NodeId broker,
                       const AlterPartitionRequest::PartitionData& proposal) {
  // The broker has heard from a later controller.
  if (proposal.leader_epoch > state.leader_epoch ||
      proposal.partition_epoch > state.partition_epoch) {
    return ErrorCode::not_controller;
  }
  if (proposal.leader_epoch < state.leader_epoch) {
    return ErrorCode::fenced_leader_epoch;
  }
  if (broker != state.leader) {
    return ErrorCode::invalid_request;
  }
  return proposal.partition_epoch < state.partition_epoch ? ErrorCode::invalid_update_version
                                                          : ErrorCode::none;
}

ErrorCode check_in_sync(const ClusterImage& image, const PartitionState& state,
                        const AlterPartitionRequest::PartitionData& proposal,
                        const std::vector<NodeId>& in_sync) {
  const bool may_recover = in_sync.size() == 1 && state.leader_recovery_state == leader_recovering;
  if (!has(in_sync, state.leader) || !repeated_keys(in_sync, std::identity()).empty() ||
      !std::ranges::all_of(in_sync, [&](NodeId id) { return has(state.replicas, id); }) ||
      (proposal.leader_recovery_state != 0 &&
       !(proposal.leader_recovery_state == leader_recovering && may_recover))) {
    return ErrorCode::invalid_request;
  }
  // One that has restarted since the leader saw it caught up may have lost its log (KIP-903).
  const auto is_same_run = [&](const AlterPartitionRequest::BrokerState& seen) {
    return !seen.broker_epoch.is_set() ||
           image.find_broker(seen.broker_id, seen.broker_epoch) != nullptr;
  };
  return std::ranges::all_of(in_sync, [&](NodeId id) { return image.is_active(id); }) &&
                 std::ranges::all_of(proposal.new_isr_with_epochs, is_same_run)
             ? ErrorCode::none
             : ErrorCode::ineligible_replica;
}

AlterPartitionResponse::PartitionData alter(const ClusterImage& image, NodeId broker, Uuid topic_id,
                                            const AlterPartitionRequest::PartitionData& proposal,
                                            PartitionChanges& changes) {
  const int32_t index = proposal.partition_index;
  const metadata::Topic* topic = image.find_topic(topic_id);
  if (const ErrorCode code = check_partition(topic, index); code != ErrorCode::none) {
    return {index, code};
  }
  std::vector<NodeId> in_sync;
  in_sync.reserve(proposal.new_isr_with_epochs.size());
  for (const auto& replica : proposal.new_isr_with_epochs) {
    in_sync.push_back(replica.broker_id);
  }
  in_sync = in_sync.empty() ? proposal.new_isr : in_sync;
  const PartitionState& before = topic->partitions[index];
  for (const ErrorCode code :
       {changes.is_revised(*topic, index) ? ErrorCode::invalid_update_version : ErrorCode::none,
        check_epochs(before, broker, proposal), check_in_sync(image, before, proposal, in_sync)}) {
    if (code != ErrorCode::none) {
      return {index, code};
    }
  }
  const PartitionState state = changes.revise(
      *topic, index, {.in_sync = in_sync, .recovery_state = proposal.leader_recovery_state});
  if (state.leader != broker) { // That has ended a move away from it.
    return {index, ErrorCode::new_leader_elected};
  }
  return {index,
          ErrorCode::none,
          state.leader,
          state.leader_epoch,
          state.in_sync,
          state.leader_recovery_state,
          state.partition_epoch};
}

ErrorCode assign_directory(const metadata::Broker& broker, const metadata::Topic* topic,
                           int32_t index, Uuid directory, PartitionChanges& changes) {
  const NodeId id = broker.broker_id;
  if (const ErrorCode code = check_partition(topic, index); code != ErrorCode::none) {
    return code;
  }
  if (!has(topic->partitions[index].replicas, id)) {
    return ErrorCode::not_leader_or_follower;
  }
  changes.revise(*topic, index,
                 {.directories = {{id, directory}},
                  .leaving = metadata::is_online(directory, broker) ? NodeId() : id});
  return ErrorCode::none;
}

} // namespace

Decision<AlterPartitionResponse> decide(const DecisionContext& situation,
                                        const AlterPartitionRequest& request) {
  if (situation.image.find_broker(request.broker_id, request.broker_epoch) == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  Decision<AlterPartitionResponse> decision;
  PartitionChanges changes(situation, decision.records);
  for (const auto& topic : request.topics) {
    decision.response.topics.push_back({topic.topic_id});
    for (const auto& proposal : topic.partitions) {
      decision.response.topics.back().partitions.push_back(
          alter(situation.image, request.broker_id, topic.topic_id, proposal, changes));
    }
  }
  return decision;
}

Decision<protocol::AssignReplicasToDirsResponse>
decide(const DecisionContext& situation, const protocol::AssignReplicasToDirsRequest& request) {
  const ClusterImage& image = situation.image;
  if (situation.metadata_version() < metadata::metadata_version::directories) {
    return {{}, {.error_code = ErrorCode::unsupported_version}};
  }
  const metadata::Broker* broker = image.find_broker(request.broker_id, request.broker_epoch);
  if (broker == nullptr) {
    return {{}, {.error_code = ErrorCode::stale_broker_epoch}};
  }
  Decision<protocol::AssignReplicasToDirsResponse> decision;
  PartitionChanges changes(situation, decision.records);
  for (const auto& directory : request.directories) {
    decision.response.directories.push_back({directory.id});
    auto& topics = decision.response.directories.back().topics;
    for (const auto& topic : directory.topics) {
      topics.push_back({topic.topic_id});
      for (const auto& [index] : topic.partitions) {
        topics.back().partitions.push_back(
            {index, assign_directory(*broker, image.find_topic(topic.topic_id), index, directory.id,
                                     changes)});
      }
    }
  }
  return decision;
}

} // namespace beck::controller
