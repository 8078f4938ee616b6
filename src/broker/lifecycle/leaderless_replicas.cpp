#include "broker/lifecycle/leaderless_replicas.h"

#include "replica/partition.h"

#include <algorithm>

namespace beck::broker {
namespace {

bool is_reported(const metadata::PartitionState& state) {
  return !state.leader.is_set() && state.replicas.size() > 1;
}

} // namespace

LeaderlessReplicas::LogEnds LeaderlessReplicas::log_ends(const replica::ClusterView& view) {
  view.image->topics.for_each_change(
      image_->topics, [this](const std::string& name, const auto*, const metadata::Topic* topic) {
        if (topic != nullptr && std::ranges::any_of(topic->partitions, is_reported)) {
          topics_.insert(name);
        } else {
          topics_.erase(name);
        }
      });
  image_ = view.image;

  LogEnds ends;
  for (const std::string& name : topics_) {
    const metadata::Topic& topic = *image_->topics.find(name);
    for (int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      const metadata::PartitionState& state = topic.partitions[index];
      const auto hosted = view.find(name, index);
      if (!is_reported(state) || !hosted) {
        continue;
      }
      if (const auto position = hosted->partition->position(state.leader_epoch)) {
        ends.push_back({.topic_id = topic.id,
                        .partition_index = index,
                        .leader_epoch = state.leader_epoch,
                        .last_epoch = position->last_fetched_epoch,
                        .led_epoch = led_epochs_.of(*hosted->partition, position->offset),
                        .end_offset = position->offset});
      }
    }
  }
  return ends;
}

} // namespace beck::broker
