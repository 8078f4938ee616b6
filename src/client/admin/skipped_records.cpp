#include "client/admin/skipped_records.h"

#include "client/admin/log_offsets.h"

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
  BECK_ASSIGN(Offsets starts,
              list_all_offsets(admin, partitions, protocol::offset_query::earliest));
  BECK_ASSIGN(Offsets ends, list_all_offsets(admin, partitions, protocol::offset_query::latest));
  SkippedRecords skipped;
  for (const TopicPartition& partition : partitions) {
    if (const int64_t count = ends[partition] - starts[partition]; count > 0) {
      skipped.count += count;
      skipped.topics.insert(partition.topic);
    }
  }
  return skipped;
}

} // namespace beck::client
