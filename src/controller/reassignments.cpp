#include "controller/decisions.h"

#include <algorithm>

namespace beck::controller {

using protocol::ListPartitionReassignmentsResponse;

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
