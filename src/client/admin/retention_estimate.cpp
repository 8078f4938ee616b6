#include "client/admin/retention_estimate.h"

#include "protocol/api/describe_log_dirs.h"

#include <cmath>

namespace beck::client {
namespace {

/// In bytes, by partition. A user who may not describe the cluster gets none.
std::map<TopicPartition, int64_t> sizes_at_leaders(Admin& admin, const Topics& topics) {
  std::map<NodeId, protocol::DescribeLogDirsRequest> requests;
  for (const auto& [name, topic] : topics) {
    for (const PartitionDescription& partition : topic.partitions) {
      auto& asked = *requests[partition.leader].topics;
      if (asked.empty() || asked.back().topic != name) {
        asked.push_back({name});
      }
      asked.back().partitions.push_back(partition.index);
    }
  }
  std::map<TopicPartition, int64_t> sizes;
  for (const auto& [leader, request] : requests) {
    const auto response = admin.send(Route::to(leader), request);
    if (!response) {
      continue;
    }
    for (const auto& directory : response->results) {
      for (const auto& described : directory.topics) {
        for (const auto& partition : described.partitions) {
          int64_t& size = sizes[{described.name, partition.partition_index}];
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

void estimate_removal(Admin& admin, const Topics& topics, RetentionLosses& losses) {
  Topics losing;
  Topics limited_in_size;
  std::map<int64_t, Topics> by_retention_ms;
  for (auto& [name, loss] : losses) {
    loss.records = 0;
    losing[name] = topics.at(name);
    if (loss.reduction.retention_ms) {
      by_retention_ms[*loss.reduction.retention_ms][name] = topics.at(name);
    }
    if (loss.reduction.retention_bytes) {
      limited_in_size[name] = topics.at(name);
    }
  }
  Offsets first_kept;
  for (const auto& [retention_ms, alike] : by_retention_ms) {
    const int64_t cutoff_ms = std::max<int64_t>(wall_clock_ms() - retention_ms, 0);
    first_kept.merge(peek_offsets(admin, alike, partitions_of(alike), cutoff_ms));
  }
  const auto sizes = sizes_at_leaders(admin, limited_in_size);
  for (const auto& [name, range] : peek_log_ranges(admin, losing, partitions_of(losing))) {
    auto& [reduction, total] = losses.at(name.topic);
    const OffsetCount all = range.size();
    if (!all) {
      total = std::nullopt;
      continue;
    }
    int64_t count = reduction.compacts_more ? *all : 0;
    if (reduction.retention_ms) {
      count = std::max(count, range.size_before(first_kept[name]).value_or(*all));
    }
    if (reduction.retention_bytes) {
      const auto size = sizes.find(name);
      count = std::max(count, size == sizes.end() ? *all
                                                  : count_over_limit(*all, size->second,
                                                                     *reduction.retention_bytes));
    }
    total = sum_of(total, count);
  }
}

} // namespace beck::client
