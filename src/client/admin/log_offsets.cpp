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
                int8_t isolation, ListedOffsets& listed) {
  protocol::ListOffsetsRequest request{.replica_id = NodeId(),
                                       .isolation_level = isolation,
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
      } else {
        listed.failures[name] =
            leader_error(partition.error_code, fmt::format("cannot get the offset of {}", name));
      }
    }
  }
}

} // namespace

ListedOffsets list_offsets(Admin& admin, const Partitions& partitions, int64_t query,
                           int8_t isolation) {
  ListedOffsets listed;
  ask_leaders(admin, partitions, listed.failures, [&](NodeId leader, const Partitions& led) {
    ask_leader(admin, leader, led, query, isolation, listed);
  });
  return listed;
}

Offsets peek_offsets(Admin& admin, const Topics& topics, const Partitions& partitions,
                     int64_t query) {
  ListedOffsets listed;
  for (const auto& [leader, led] : group_by_leader(partitions, topics)) {
    ask_leader(admin, leader, led, query, protocol::isolation::read_uncommitted, listed);
  }
  return std::move(listed.offsets);
}

Result<Offsets> list_all_offsets(Admin& admin, const Partitions& partitions, int64_t query,
                                 int8_t isolation) {
  ListedOffsets listed = list_offsets(admin, partitions, query, isolation);
  if (!listed.failures.empty()) {
    return listed.failures.begin()->second;
  }
  return std::move(listed.offsets);
}

} // namespace beck::client
