#include "controller/partition_changes.h"
#include "controller/refusals.h"

#include <algorithm>

// The elections that no broker's coming or going calls for.

namespace beck::controller {

using metadata::PartitionState;
using protocol::ElectLeadersRequest;
using protocol::ElectLeadersResponse;

namespace {

constexpr int8_t preferred_election = 0;
constexpr int8_t unclean_election = 1;

bool lacks_preferred_leader(const PartitionState& state) {
  return !state.replicas.empty() && state.leader != state.replicas[0];
}

Status elect(const metadata::ClusterImage& image, const std::string& name, int32_t index,
             bool is_preferred, PartitionChanges& changes) {
  BECK_ASSIGN(const metadata::Topic* topic, topic_with(image, name, index));
  const PartitionState& before = topic->partitions[index];
  if (is_preferred ? !lacks_preferred_leader(before) : before.leader.is_set()) {
    return failure(ErrorCode::election_not_needed, "broker {} leads it", before.leader);
  }
  const PartitionState state = changes.revise(
      *topic, index, {.election = is_preferred ? Election::preferred : Election::unclean});
  if (state.leader != before.leader) {
    return {};
  }
  return is_preferred ? failure(ErrorCode::preferred_leader_not_available,
                                "broker {} is offline or not in sync", before.replicas[0])
                      : failure(ErrorCode::eligible_leaders_not_available,
                                "all of its replicas are offline");
}

} // namespace

Decision<ElectLeadersResponse> decide(const DecisionContext& situation,
                                      const ElectLeadersRequest& request) {
  const int8_t type = request.election_type;
  if (type != preferred_election && type != unclean_election) {
    return {
        {},
        refusal(request, failure(ErrorCode::invalid_request, "{} is no type of election", type))};
  }
  Decision<ElectLeadersResponse> decision;
  PartitionChanges changes(situation, decision.records);
  auto& results = decision.response.replica_election_results;
  const auto add = [&](int32_t index) {
    const Status outcome =
        elect(situation.image, results.back().topic, index, type == preferred_election, changes);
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
    return decision;
  }
  for (const metadata::Topic* topic : situation.image.all_topics()) {
    results.push_back({topic->name});
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      add(index);
    }
  }
  return decision;
}

Records balance_leaders(const DecisionContext& situation) {
  Records records;
  PartitionChanges(situation, records)
      .revise_all(lacks_preferred_leader, {.election = Election::preferred});
  return records;
}

Records elect_uncleanly(const DecisionContext& situation) {
  Records records;
  PartitionChanges(situation, records)
      .revise_all([](const PartitionState& state) { return !state.leader.is_set(); }, {});
  return records;
}

} // namespace beck::controller
