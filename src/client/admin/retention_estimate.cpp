#include "client/admin/retention_estimate.h"

#include "protocol/api/describe_log_dirs.h"

#include <cmath>

namespace beck::client {
namespace {

/// In bytes, by partition. A user who may not describe the cluster gets none.
std::map<int32_t, int64_t> sizes_at_leaders(Admin& admin, const TopicDescription& topic) {
  std::map<NodeId, std::vector<int32_t>> by_leader;
  for (const PartitionDescription& partition : topic.partitions) {
    by_leader[partition.leader].push_back(partition.index);
  }
  std::map<int32_t, int64_t> sizes;
  for (const auto& [leader, led] : by_leader) {
    protocol::DescribeLogDirsRequest request;
    request.topics->push_back({topic.name, led});
    const auto response = admin.send(Route::to(leader), request);
    if (!response) {
      continue;
    }
    for (const auto& directory : response->results) {
      for (const auto& described : directory.topics) {
        for (const auto& partition : described.partitions) {
          int64_t& size = sizes[partition.partition_index];
          size = std::max(size, partition.partition_size);
        }
      }
    }
  }
  return sizes;
}

int64_t count_over_limit(int64_t records, int64_t bytes, int64_t limit) {
  if (bytes <= limit) {
    return 0;
  }
  const double share = static_cast<double>(bytes - limit) / static_cast<double>(bytes);
  return std::llround(std::ceil(share * static_cast<double>(records)));
}

} // namespace

OffsetCount estimate_removal(Admin& admin, const TopicDescription& topic,
                             const RetentionReduction& reduction) {
  const Topics topics = {{topic.name, topic}};
  const Partitions partitions = partitions_of(topics);
  Offsets first_kept;
  if (reduction.retention_ms) {
    const int64_t cutoff_ms = std::max<int64_t>(wall_clock_ms() - *reduction.retention_ms, 0);
    first_kept = peek_offsets(admin, topics, partitions, cutoff_ms);
  }
  std::map<int32_t, int64_t> sizes;
  if (reduction.retention_bytes) {
    sizes = sizes_at_leaders(admin, topic);
  }
  int64_t total = 0;
  for (const auto& [name, range] : peek_log_ranges(admin, topics, partitions)) {
    const OffsetCount all = range.size();
    if (!all) {
      return std::nullopt;
    }
    int64_t count = reduction.compacts_more ? *all : 0;
    if (reduction.retention_ms) {
      count = std::max(count, range.size_before(first_kept[name]).value_or(*all));
    }
    if (reduction.retention_bytes) {
      const auto size = sizes.find(name.partition);
      count = std::max(count, size == sizes.end() ? *all
                                                  : count_over_limit(*all, size->second,
                                                                     *reduction.retention_bytes));
    }
    total += count;
  }
  return total;
}

} // namespace beck::client
