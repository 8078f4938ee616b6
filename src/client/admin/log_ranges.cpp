#include "client/admin/log_ranges.h"

namespace beck::client {

LogRanges peek_log_ranges(Admin& admin, const Topics& topics, const Partitions& partitions) {
  Offsets starts = peek_offsets(admin, topics, partitions, protocol::offset_query::earliest);
  Offsets ends = peek_offsets(admin, topics, partitions, protocol::offset_query::latest);
  LogRanges ranges;
  for (const TopicPartition& name : partitions) {
    ranges[name] = {starts[name], ends[name]};
  }
  return ranges;
}

} // namespace beck::client
