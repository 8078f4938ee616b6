#include "controller/decisions.h"
#include "controller/placement.h"

#include <algorithm>

// A lone node holds and leads every partition, so these rules never have anything to change.

namespace beck::controller {

using protocol::AlterPartitionReassignmentsRequest;
using protocol::AlterPartitionReassignmentsResponse;
using protocol::ElectLeadersRequest;
using protocol::ElectLeadersResponse;
using protocol::ListPartitionReassignmentsResponse;

namespace {

constexpr int8_t preferred_election = 0;
constexpr int8_t unclean_election = 1;

Result<const metadata::PartitionState*> find_partition(const metadata::ClusterImage& image,
                                                       const std::string& name, int32_t index) {
  const metadata::Topic* topic = image.topics.find(name);
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) {
    return failure(ErrorCode::unknown_topic_or_partition, "the partition {}-{} does not exist",
                   name, index);
  }
  return &topic->partitions[index];
}

Status reassign(const metadata::ClusterImage& image, const std::string& topic,
                const AlterPartitionReassignmentsRequest::ReassignablePartition& target) {
  BECK_ASSIGN(const auto* state, find_partition(image, topic, target.partition_index));
  if (!target.replicas) {
    return failure(ErrorCode::no_reassignment_in_progress, "the partition is not being reassigned");
  }
  BECK_TRY(check_placement(image, {*target.replicas}, target.replicas->size()));
  if (*target.replicas != state->replicas) {
    return failure(ErrorCode::invalid_replica_assignment,
                   "a lone node has no other broker to move a partition to");
  }
  return {};
}

Status elect(const metadata::ClusterImage& image, const std::string& topic, int32_t index,
             int8_t type) {
  BECK_ASSIGN(const auto* state, find_partition(image, topic, index));
  if (state->leader.is_set()) {
    return failure(ErrorCode::election_not_needed, "its only replica leads it");
  }
  return failure(type == preferred_election ? ErrorCode::preferred_leader_not_available
                                            : ErrorCode::eligible_leaders_not_available,
                 "its only replica is offline");
}

} // namespace

Decision<AlterPartitionReassignmentsResponse>
decide(const Situation& situation, const AlterPartitionReassignmentsRequest& request) {
  AlterPartitionReassignmentsResponse response{.allow_replication_factor_change =
                                                   request.allow_replication_factor_change,
                                               .error_message = std::nullopt};
  for (const auto& topic : request.topics) {
    response.responses.push_back({topic.name});
    auto& results = response.responses.back().partitions;
    for (const auto& partition : topic.partitions) {
      results.push_back({partition.partition_index});
      set_outcome(results.back(), reassign(situation.image, topic.name, partition));
    }
  }
  return {{}, std::move(response)};
}

ElectLeadersResponse refuse_elections(const ElectLeadersRequest& request, const Error& error) {
  ElectLeadersResponse response{.error_code = error.code};
  if (!request.topic_partitions) {
    return response;
  }
  for (const auto& [topic, partitions] : *request.topic_partitions) {
    response.replica_election_results.push_back({topic});
    for (const int32_t index : partitions) {
      response.replica_election_results.back().partition_result.push_back(
          {index, error.code, error.message});
    }
  }
  return response;
}

Decision<ElectLeadersResponse> decide(const Situation& situation,
                                      const ElectLeadersRequest& request) {
  const int8_t type = request.election_type;
  if (type != preferred_election && type != unclean_election) {
    return {{},
            refuse_elections(
                request, failure(ErrorCode::invalid_request, "{} is no type of election", type))};
  }
  ElectLeadersResponse response;
  auto& results = response.replica_election_results;
  const auto add = [&](int32_t index) {
    const Status outcome = elect(situation.image, results.back().topic, index, type);
    // A request for all partitions hears only of those that needed an election.
    if (request.topic_partitions || outcome.code() != ErrorCode::election_not_needed) {
      results.back().partition_result.push_back({index});
      set_outcome(results.back().partition_result.back(), outcome);
    }
  };
  if (request.topic_partitions) {
    for (const auto& [topic, partitions] : *request.topic_partitions) {
      results.push_back({topic});
      std::ranges::for_each(partitions, add);
    }
    return {{}, std::move(response)};
  }
  for (const metadata::Topic* topic : situation.image.all_topics()) {
    results.push_back({topic->name});
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      add(index);
    }
  }
  return {{}, std::move(response)};
}

Decision<ListPartitionReassignmentsResponse>
decide(const Situation& situation, const protocol::ListPartitionReassignmentsRequest& request) {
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
