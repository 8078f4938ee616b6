#include "metadata/topic_description.h"

#include "protocol/topic_name.h"

namespace beck::metadata {

using namespace protocol;

MetadataResponse::Topic describe_topic(const Topic& topic, const AvailabilityOf& availability_of) {
  MetadataResponse::Topic described{
      .name = topic.name, .topic_id = topic.id, .is_internal = is_internal_topic(topic.name)};
  for (const PartitionState& state : topic.partitions) {
    auto [leader, offline] = availability_of(state);
    described.partitions.push_back(
        {leader.is_set() ? ErrorCode::none : ErrorCode::leader_not_available,
         static_cast<int32_t>(described.partitions.size()), leader, state.leader_epoch,
         state.replicas, state.in_sync, std::move(offline)});
  }
  return described;
}

std::vector<DescribeTopicPartitionsResponse::Partition>
describe_partitions(const Topic& topic, int32_t first, int64_t most,
                    const AvailabilityOf& availability_of) {
  std::vector<DescribeTopicPartitionsResponse::Partition> described;
  for (int32_t index = first; index < std::ssize(topic.partitions) && index - first < most;
       ++index) {
    const PartitionState& state = topic.partitions[index];
    auto [leader, offline] = availability_of(state);
    described.push_back({ErrorCode::none, index, leader, state.leader_epoch, state.replicas,
                         state.in_sync, state.eligible_leaders, state.last_known_eligible,
                         std::move(offline)});
  }
  return described;
}

} // namespace beck::metadata
