#include "client/admin/delete_records.h"

#include "protocol/api/delete_records.h"

namespace beck::client {
namespace {

std::string explain(ErrorCode refusal, NodeId leader) {
  switch (refusal) {
  case ErrorCode::policy_violation:
    return "the topic's cleanup.policy lacks delete";
  case ErrorCode::offset_out_of_range:
    return "the offset is past the partition's end, or below -1";
  case ErrorCode::invalid_topic_exception:
    return "records of an internal topic cannot be deleted";
  default:
    return fmt::format("broker {} refused", leader);
  }
}

void ask_leader(Admin& admin, NodeId leader, const Offsets& before, ListedOffsets& outcome) {
  protocol::DeleteRecordsRequest request{.timeout_ms = admin.operation_timeout_ms()};
  for (const auto& [name, offset] : before) {
    partitions_under(request.topics, name.topic).push_back({name.partition, offset});
  }
  const auto response = admin.send(Route::to(leader), request);
  for (const auto& [name, offset] : before) {
    outcome.failures[name] =
        response ? failure("broker {} left it out of its answer", leader) : response.error();
  }
  if (!response) {
    return;
  }
  for (const auto& topic : response->topics) {
    for (const auto& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.partition_index};
      if (partition.error_code == ErrorCode::none) {
        outcome.offsets[name] = Offset(partition.low_watermark);
        outcome.failures.erase(name);
      } else {
        outcome.failures[name] = {partition.error_code, explain(partition.error_code, leader)};
      }
    }
  }
}

} // namespace

ListedOffsets delete_records(Admin& admin, const Offsets& before) {
  ListedOffsets outcome;
  Offsets pending = before;
  const Status finished = admin.retry([&]() -> Status {
    std::set<std::string> names;
    for (const auto& [name, offset] : pending) {
      names.insert(name.topic);
    }
    BECK_ASSIGN(const Topics topics, list_topics(admin, names));
    std::map<NodeId, Offsets> by_leader;
    for (const auto& [name, offset] : pending) {
      if (const auto leader = leader_of(name, topics)) {
        by_leader[*leader][name] = offset;
      } else {
        outcome.failures[name] = leader.error();
      }
    }
    for (const auto& [leader, led] : by_leader) {
      ask_leader(admin, leader, led, outcome);
    }
    std::erase_if(pending, [&](const auto& entry) {
      return !outcome.failures.contains(entry.first) ||
             !is_passing(outcome.failures[entry.first].code);
    });
    return pending.empty() ? Status() : outcome.failures[pending.begin()->first];
  });
  for (const auto& [name, offset] : pending) {
    outcome.failures.emplace(name, finished.error());
  }
  return outcome;
}

} // namespace beck::client
