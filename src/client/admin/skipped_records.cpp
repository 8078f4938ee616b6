#include "client/admin/skipped_records.h"

#include "client/admin/log_ranges.h"

#include <fmt/ranges.h>

namespace beck::client {

Result<SkippedRecords>
count_skipped_records(Admin& admin, const Topics& topics,
                      const Callback<bool(const TopicPartition&)>& starts_at_end) {
  Partitions partitions;
  for (const auto& [name, topic] : topics) {
    for (const PartitionDescription& partition : topic.partitions) {
      if (partition.leader.is_set() && starts_at_end({name, partition.index})) {
        partitions.insert({name, partition.index});
      }
    }
  }
  BECK_ASSIGN(LogRanges ranges, list_log_ranges(admin, partitions));
  SkippedRecords skipped;
  for (const auto& [name, topic] : topics) {
    std::vector<int32_t> indexes;
    const int64_t count_before = skipped.count;
    for (const PartitionDescription& each : topic.partitions) {
      if (const TopicPartition partition{name, each.index}; partitions.contains(partition)) {
        skipped.count += ranges[partition].end - ranges[partition].start;
        indexes.push_back(each.index);
      }
    }
    if (skipped.count > count_before) {
      skipped.topics.push_back(indexes.size() == topic.partitions.size()
                                   ? name
                                   : fmt::format("{}:{}", name, fmt::join(indexes, ",")));
    }
  }
  return skipped;
}

} // namespace beck::client
