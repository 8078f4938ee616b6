#pragma once

#include "client/metadata_tracker.h"
#include "protocol/records/consumer_group_records.h"

#include <algorithm>

// What the members of both kinds of group in which the broker assigns have in common.

namespace beck::client {

namespace member_epoch {
constexpr int32_t join = 0;
constexpr int32_t leave = -1;
/// A static member's place and partitions are kept for it.
constexpr int32_t leave_for_now = -2;
} // namespace member_epoch

struct PartitionId {
  Uuid topic_id;
  int32_t index = 0;

  auto operator<=>(const PartitionId&) const = default;
};

using PartitionIds = std::set<PartitionId>;

inline PartitionIds ids_in(const protocol::TargetAssignment& assignment) {
  PartitionIds ids;
  for (const protocol::PartitionsOfTopic& topic : assignment.topic_partitions) {
    for (const int32_t index : topic.partitions) {
      ids.insert({topic.topic_id, index});
    }
  }
  return ids;
}

/// A topic's partitions in a request that is being filled in the order of topic ids.
template <class Topic> auto& partitions_under(std::vector<Topic>& topics, Uuid id) {
  if (topics.empty() || topics.back().topic_id != id) {
    topics.push_back({.topic_id = id});
  }
  return topics.back().partitions;
}

/// The names of those whose topics are known.
inline std::map<PartitionId, TopicPartition> names_of(const PartitionIds& ids,
                                                      const MetadataTracker::Topics& known) {
  std::map<PartitionId, TopicPartition> names;
  for (const auto& [name, topic] : known) {
    for (auto id = ids.lower_bound({topic.id}); id != ids.end() && id->topic_id == topic.id; ++id) {
      names[*id] = {name, id->index};
    }
  }
  return names;
}

/// A member learns of its partitions only by asking, and its first answer seldom has them. So one
/// that waits for them asks early, and slows down to the broker's interval if none come.
constexpr int64_t early_heartbeat_ms(int64_t interval_ms, int64_t waited_ms) {
  return std::min(interval_ms, std::max<int64_t>(waited_ms / 10, 100));
}

} // namespace beck::client
