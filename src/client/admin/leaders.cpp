#include "client/admin/leaders.h"

namespace beck::client {

void ask_leaders(Admin& admin, Partitions pending, PartitionFailures& failures,
                 const Callback<void(NodeId leader, const Partitions& led)>& ask) {
  const Status finished = admin.retry([&]() -> Status {
    BECK_ASSIGN(const Topics topics, list_topics(admin, topics_of(pending)));
    std::map<NodeId, Partitions> by_leader;
    for (const TopicPartition& name : pending) {
      if (const auto leader = leader_of(name, topics)) {
        by_leader[*leader].insert(name);
        failures.erase(name);
      } else {
        failures[name] = leader.error();
      }
    }
    for (const auto& [leader, led] : by_leader) {
      ask(leader, led);
    }
    std::erase_if(pending, [&](const TopicPartition& name) {
      return !failures.contains(name) || !is_transient(failures[name].code);
    });
    return pending.empty() ? Status() : failures[*pending.begin()];
  });
  for (const TopicPartition& name : pending) {
    failures.emplace(name, finished.error());
  }
}

std::set<std::string> topics_of(const Partitions& partitions) {
  std::set<std::string> topics;
  for (const TopicPartition& name : partitions) {
    topics.insert(name.topic);
  }
  return topics;
}

Partitions partitions_of(const Topics& topics) {
  Partitions partitions;
  for (const auto& [name, topic] : topics) {
    for (const PartitionDescription& partition : topic.partitions) {
      partitions.insert({name, partition.index});
    }
  }
  return partitions;
}

Result<NodeId> leader_of(const TopicPartition& partition, const Topics& topics) {
  const auto topic = topics.find(partition.topic);
  if (topic == topics.end()) {
    return missing_topic(partition.topic, {});
  }
  const auto& all = topic->second.partitions;
  if (partition.partition < 0 || partition.partition >= std::ssize(all)) {
    return failure(ErrorCode::unknown_topic_or_partition, "topic '{}' has no partition {}",
                   partition.topic, partition.partition);
  }
  if (!all[partition.partition].leader.is_set()) {
    return failure(ErrorCode::leader_not_available, "partition {} has no leader", partition);
  }
  return all[partition.partition].leader;
}

std::map<NodeId, Partitions> group_by_leader(const Partitions& partitions, const Topics& topics) {
  std::map<NodeId, Partitions> by_leader;
  for (const TopicPartition& name : partitions) {
    if (const auto leader = leader_of(name, topics)) {
      by_leader[*leader].insert(name);
    }
  }
  return by_leader;
}

Error leader_error(ErrorCode code, std::string_view what,
                   const std::optional<std::string>& message) {
  Error error = broker_error(code, what, message);
  if (code == ErrorCode::unknown_topic_or_partition) {
    error.code = ErrorCode::not_leader_or_follower;
  }
  return error;
}

} // namespace beck::client
