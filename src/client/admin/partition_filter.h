#pragma once

#include "base/ids.h"
#include "client/admin/topic_filter.h"

namespace beck::client {

/// Partitions from `first` up to, but not including, `end`, of some topics.
struct PartitionRange {
  TopicFilter topics;
  int64_t first = 0;
  int64_t end = INT64_MAX;

  bool contains(const TopicPartition& name) const {
    return name.partition >= first && name.partition < end && topics.matches(name.topic);
  }
};

/// "orders:1,pay.*:2-5,:-3": each is a pattern, a colon, and a partition or a range. Any part may
/// be left out, to stand for all.
Result<std::vector<PartitionRange>> parse_partition_ranges(std::string_view text);

/// "0,1,2".
Result<std::vector<int32_t>> parse_partition_list(std::string_view text);

} // namespace beck::client
