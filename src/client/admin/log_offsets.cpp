#include "client/admin/log_offsets.h"

#include "protocol/api/list_offsets.h"

namespace beck::client {
namespace {

/// An older broker would take the query for a time, and give a wrong answer.
protocol::Version oldest_version_for(int64_t query) {
  switch (query) {
  case protocol::offset_query::max_timestamp:
    return 7;
  case protocol::offset_query::earliest_local:
    return 8;
  case protocol::offset_query::latest_tiered:
    return 9;
  case protocol::offset_query::earliest_pending_upload:
    return 11;
  default:
    return 1;
  }
}

void ask_leader(Admin& admin, NodeId leader, const Partitions& partitions, int64_t query,
                ListedOffsets& listed) {
  protocol::ListOffsetsRequest request{.replica_id = NodeId(),
                                       .timeout_ms = admin.operation_timeout_ms()};
  for (const auto& [topic, index] : partitions) {
    partitions_under(request.topics, topic)
        .push_back({.partition_index = index, .timestamp = query});
  }
  const auto response =
      admin.send(Route::to(leader), request, {.oldest = oldest_version_for(query)});
  for (const TopicPartition& name : partitions) {
    listed.failures[name] =
        response ? failure("broker {} gave no offset for {}", leader, name)
                 : response.error().within(fmt::format("cannot get the offset of {}", name));
  }
  if (!response) {
    return;
  }
  for (const auto& topic : response->topics) {
    for (const auto& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.partition_index};
      if (partition.error_code == ErrorCode::none) {
        listed.offsets[name] = partition.offset;
        listed.failures.erase(name);
        continue;
      }
      Error& error = listed.failures[name];
      error = broker_error(partition.error_code, fmt::format("cannot get the offset of {}", name));
      // The metadata has the partition, so its leader has yet to hear of it.
      if (error.code == ErrorCode::unknown_topic_or_partition) {
        error.code = ErrorCode::not_leader_or_follower;
      }
    }
  }
}

} // namespace

ListedOffsets list_offsets(Admin& admin, const Partitions& partitions, int64_t query) {
  ListedOffsets listed;
  Partitions pending = partitions;
  const Status finished = admin.retry([&]() -> Status {
    BECK_ASSIGN(const Topics topics, list_topics(admin, topics_of(pending)));
    std::map<NodeId, Partitions> by_leader;
    for (const TopicPartition& name : pending) {
      if (const auto leader = leader_of(name, topics)) {
        by_leader[*leader].insert(name);
      } else {
        listed.failures[name] = leader.error();
      }
    }
    for (const auto& [leader, led] : by_leader) {
      ask_leader(admin, leader, led, query, listed);
    }
    std::erase_if(pending, [&](const TopicPartition& name) {
      return !listed.failures.contains(name) || !is_passing(listed.failures[name].code);
    });
    return pending.empty() ? Status() : listed.failures[*pending.begin()];
  });
  for (const TopicPartition& name : pending) {
    listed.failures.emplace(name, finished.error());
  }
  return listed;
}

Result<Offsets> list_all_offsets(Admin& admin, const Partitions& partitions, int64_t query) {
  ListedOffsets listed = list_offsets(admin, partitions, query);
  if (!listed.failures.empty()) {
    return listed.failures.begin()->second;
  }
  return std::move(listed.offsets);
}

std::set<std::string> topics_of(const Partitions& partitions) {
  std::set<std::string> topics;
  for (const TopicPartition& name : partitions) {
    topics.insert(name.topic);
  }
  return topics;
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

} // namespace beck::client
