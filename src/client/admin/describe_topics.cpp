#include "base/nearest_match.h"
#include "client/admin/impatient_admin.h"
#include "client/admin/topics.h"
#include "protocol/api/describe_topic_partitions.h"
#include "protocol/api/list_partition_reassignments.h"

namespace beck::client {
namespace {

/// Metadata and DescribeTopicPartitions give a topic the same shape.
template <class Topic> Status add_topic(const Admin& admin, const Topic& topic, Topics& topics) {
  if (topic.error_code == ErrorCode::unknown_topic_or_partition || !topic.name) {
    return {};
  }
  BECK_TRY(check(topic.error_code, fmt::format("cannot describe topic '{}'", *topic.name)));
  auto& partitions = topics.try_emplace(*topic.name, *topic.name, topic.topic_id, topic.is_internal)
                         .first->second.partitions;
  for (const auto& partition : topic.partitions) {
    const bool has_leader = admin.nodes().contains(partition.leader_id);
    partitions.push_back({partition.partition_index, has_leader ? partition.leader_id : NodeId(),
                          partition.replica_nodes, partition.isr_nodes});
    if constexpr (requires { partition.eligible_leader_replicas; }) {
      partitions.back().eligible_leaders = partition.eligible_leader_replicas.value_or(Replicas());
      partitions.back().last_known_eligible_leaders = partition.last_known_elr.value_or(Replicas());
    }
  }
  std::ranges::sort(partitions, {}, &PartitionDescription::index);
  return {};
}

} // namespace

Result<Topics> list_topics(Admin& admin, const std::optional<std::set<std::string>>& names) {
  BECK_ASSIGN(const auto metadata, admin.metadata(names));
  Topics topics;
  for (const auto& topic : metadata.topics) {
    BECK_TRY(add_topic(admin, topic, topics));
  }
  return topics;
}

Result<Topics> describe_topics(Admin& admin, const std::set<std::string>& names,
                               int32_t page_size) {
  using Request = protocol::DescribeTopicPartitionsRequest;
  Topics topics;
  // A request that names no topic would describe them all.
  for (auto next = names.begin(); next != names.end();) {
    Request request{.response_partition_limit = page_size};
    for (auto name = next; name != names.end(); ++name) {
      request.topics.push_back({*name});
    }
    const size_t known = topics.contains(*next) ? topics[*next].partitions.size() : 0;
    request.cursor = {*next, static_cast<int32_t>(known)};
    const Status described = admin.call(Route::any(), request, [&](auto& page) -> Status {
      for (const auto& topic : page.topics) {
        BECK_TRY(add_topic(admin, topic, topics));
      }
      if (page.next_cursor && page.topics.empty()) {
        return failure("the broker gave an empty page of partitions that is not the last");
      }
      next = page.next_cursor ? names.lower_bound(page.next_cursor->topic_name) : names.end();
      return {};
    });
    if (described.code() == ErrorCode::unsupported_version) {
      return list_topics(admin, names);
    }
    BECK_TRY(described);
  }
  return topics;
}

Error missing_topic(std::string_view name, const Topics& topics) {
  std::vector<std::string_view> names;
  for (const auto& [known, description] : topics) {
    names.push_back(known);
  }
  return failure(ErrorCode::unknown_topic_or_partition, "topic '{}' does not exist{}", name,
                 suggestion(name, names));
}

Result<std::map<TopicPartition, Reassignment>> list_reassignments(Admin& admin) {
  const protocol::ListPartitionReassignmentsRequest request{admin.operation_timeout_ms()};
  std::map<TopicPartition, Reassignment> found;
  BECK_TRY(admin.call(Route::controller(), request, [&](const auto& response) {
    for (const auto& topic : response.topics) {
      for (const auto& moving : topic.partitions) {
        found[{topic.name, moving.partition_index}] = {moving.replicas, moving.adding_replicas,
                                                       moving.removing_replicas};
      }
    }
    return check(response.error_code, "cannot list reassignments", response.error_message);
  }));
  return found;
}

Result<std::map<TopicPartition, Reassignment>> list_reassignments_promptly(Admin& admin) {
  BECK_ASSIGN(const auto impatient, connect_impatiently(admin));
  return list_reassignments(*impatient);
}

} // namespace beck::client
