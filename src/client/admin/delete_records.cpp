#include "client/admin/delete_records.h"

#include "protocol/api/delete_records.h"

#include <ranges>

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

void ask_leader(Admin& admin, NodeId leader, const Partitions& led, const Offsets& before,
                ListedOffsets& outcome) {
  protocol::DeleteRecordsRequest request{.timeout_ms = admin.operation_timeout_ms()};
  for (const TopicPartition& name : led) {
    partitions_under(request.topics, name.topic).push_back({name.partition, before.at(name)});
  }
  const auto response = admin.send(Route::to(leader), request);
  for (const TopicPartition& name : led) {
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
  const auto names = std::views::keys(before);
  ask_leaders(admin, {names.begin(), names.end()}, outcome.failures,
              [&](NodeId leader, const Partitions& led) {
                ask_leader(admin, leader, led, before, outcome);
              });
  return outcome;
}

} // namespace beck::client
