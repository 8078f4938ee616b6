#include "controller/partition_changes.h"
#include "controller/placement.h"

#include <algorithm>

// Moving replicas between brokers (KIP-455). A move is ended by the change that completes it.

namespace beck::controller {

using metadata::has;
using metadata::PartitionState;
using protocol::AlterPartitionReassignmentsRequest;
using protocol::AlterPartitionReassignmentsResponse;
using protocol::ListPartitionReassignmentsResponse;

namespace {

using Nodes = std::vector<NodeId>;

Result<PartitionEdit> cancellation(const PartitionState& state, bool allows_unclean_election) {
  if (state.adding.empty() && state.removing.empty()) {
    return failure(ErrorCode::no_reassignment_in_progress, "the partition is not being reassigned");
  }
  const Nodes replicas = without(state.replicas, state.adding);
  Nodes in_sync = without(state.in_sync, state.adding);
  if (replicas.empty() || (in_sync.empty() && !allows_unclean_election)) {
    return failure(ErrorCode::invalid_replica_assignment,
                   "none of its former replicas is in sync, so going back could lose records");
  }
  return PartitionEdit{replicas, in_sync.empty() ? Nodes{replicas[0]} : in_sync, Nodes(), Nodes()};
}

/// The partition has the old and the new replicas until the new ones are in sync.
PartitionEdit move_to(const PartitionState& state, const Nodes& target) {
  Nodes removing = without(state.replicas, target);
  Nodes adding = target;
  // What an earlier move is adding has yet to catch up too.
  std::erase_if(adding,
                [&](NodeId id) { return has(state.replicas, id) && !has(state.adding, id); });
  std::ranges::sort(removing);
  std::ranges::sort(adding);
  Nodes replicas = target;
  replicas.insert(replicas.end(), removing.begin(), removing.end());
  return {
      .replicas = replicas, .adding = adding, .removing = removing, .election = Election::clean};
}

Status reassign(const DecisionContext& situation, const std::string& name,
                const AlterPartitionReassignmentsRequest::ReassignablePartition& wanted,
                bool may_change_factor, PartitionChanges& changes) {
  const int32_t index = wanted.partition_index;
  BECK_ASSIGN(const metadata::Topic* topic, topic_with(situation.image, name, index));
  const PartitionState& state = topic->partitions[index];
  if (!wanted.replicas) {
    BECK_ASSIGN(const PartitionEdit revision,
                cancellation(state, changes.allows_unclean_election(*topic)));
    changes.revise(*topic, index, revision);
    return {};
  }
  BECK_TRY(check_replicas(situation, *wanted.replicas));
  const size_t factor = without(state.replicas, state.removing).size();
  if (!may_change_factor && wanted.replicas->size() != factor) {
    return failure(ErrorCode::invalid_replication_factor,
                   "that would change the replication factor from {} to {}", factor,
                   wanted.replicas->size());
  }
  changes.revise(*topic, index, move_to(state, *wanted.replicas));
  return {};
}

} // namespace

Decision<AlterPartitionReassignmentsResponse>
decide(const DecisionContext& situation, const AlterPartitionReassignmentsRequest& request) {
  const bool may_change_factor = request.allow_replication_factor_change;
  Decision<AlterPartitionReassignmentsResponse> decision{
      {}, {.allow_replication_factor_change = may_change_factor, .error_message = std::nullopt}};
  PartitionChanges changes(situation, decision.records);
  for (const auto& topic : request.topics) {
    decision.response.responses.push_back({topic.name});
    auto& results = decision.response.responses.back().partitions;
    for (const auto& partition : topic.partitions) {
      results.push_back({partition.partition_index});
      set_outcome(results.back(),
                  reassign(situation, topic.name, partition, may_change_factor, changes));
    }
  }
  return decision;
}

Decision<ListPartitionReassignmentsResponse>
decide(const DecisionContext& situation,
       const protocol::ListPartitionReassignmentsRequest& request) {
  Decision<ListPartitionReassignmentsResponse> decision;
  decision.response.error_message.reset();
  const auto list = [&](const metadata::Topic& topic, const std::vector<int32_t>* wanted) {
    ListPartitionReassignmentsResponse::OngoingTopicReassignment moving{topic.name, {}};
    for (int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      const metadata::PartitionState& state = topic.partitions[index];
      if ((!state.adding.empty() || !state.removing.empty()) &&
          (wanted == nullptr || std::ranges::count(*wanted, index) > 0)) {
        moving.partitions.push_back({index, state.replicas, state.adding, state.removing});
      }
    }
    if (!moving.partitions.empty()) {
      decision.response.topics.push_back(std::move(moving));
    }
  };
  if (!request.topics) {
    situation.image.topics.for_each(
        [&](const std::string&, const metadata::Topic& topic) { list(topic, nullptr); });
    return decision;
  }
  for (const auto& wanted : *request.topics) {
    if (const metadata::Topic* topic = situation.image.topics.find(wanted.name)) {
      list(*topic, &wanted.partition_indexes);
    }
  }
  return decision;
}

} // namespace beck::controller
