#include "client/admin/topic_usage.h"

#include "client/admin/impatient_admin.h"
#include "client/admin/replicas.h"

namespace beck::client {
namespace {

using ReplicaSizes = std::map<TopicPartition, std::optional<int64_t>>;

Status add_sizes(Admin& admin, NodeId leader, const Partitions& led, ReplicaSizes& sizes) {
  std::vector<protocol::DescribeLogDirsRequest::DescribableLogDirTopic> wanted;
  for (const auto& [topic, index] : led) {
    if (wanted.empty() || wanted.back().topic != topic) {
      wanted.push_back({.topic = topic});
    }
    wanted.back().partitions.push_back(index);
  }
  BECK_ASSIGN(const auto response, describe_log_dirs(admin, leader, {std::move(wanted)}));
  for (const auto& directory : response.results) {
    for (const auto& topic : directory.topics) {
      for (const auto& replica : topic.partitions) {
        if (!replica.is_future_key) {
          sizes[{topic.name, replica.partition_index}] = replica.partition_size;
        }
      }
    }
  }
  return {};
}

} // namespace

TopicUsages measure_topics(Admin& admin, const Topics& topics) {
  TopicUsages usages;
  ReplicaSizes sizes;
  LogRanges ranges;
  if (const auto impatient = connect_impatiently(admin)) {
    for (const auto& [leader, led] : group_by_leader(partitions_of(topics), topics)) {
      const Status sized = add_sizes(**impatient, leader, led, sizes);
      usages.size_failure = sized ? usages.size_failure : sized;
      if (sized || !is_transient(sized.code())) {
        ranges.merge(peek_log_ranges(**impatient, topics, led));
      }
    }
  } else {
    usages.size_failure = impatient.error();
  }
  for (const auto& [name, topic] : topics) {
    TopicUsage& usage = usages.topics[name] = {0, 0};
    for (const PartitionDescription& partition : topic.partitions) {
      usage.offsets = sum_of(usage.offsets, ranges[{name, partition.index}].size());
      usage.bytes = sum_of(usage.bytes, sizes[{name, partition.index}]);
    }
  }
  return usages;
}

} // namespace beck::client
