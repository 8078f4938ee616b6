#include "client/admin/log_ranges.h"

namespace beck::client {
namespace {

LogRanges pair_up(const Partitions& partitions, Offsets starts, Offsets ends) {
  LogRanges ranges;
  for (const TopicPartition& name : partitions) {
    ranges[name] = {starts[name], ends[name]};
  }
  return ranges;
}

} // namespace

// Both ask for the starts first, so that none can be past its end.

Result<LogRanges> list_log_ranges(Admin& admin, const Partitions& partitions) {
  BECK_ASSIGN(Offsets starts,
              list_all_offsets(admin, partitions, protocol::offset_query::earliest));
  BECK_ASSIGN(Offsets ends, list_all_offsets(admin, partitions, protocol::offset_query::latest));
  return pair_up(partitions, std::move(starts), std::move(ends));
}

LogRanges peek_log_ranges(Admin& admin, const Topics& topics, const Partitions& partitions) {
  Offsets starts = peek_offsets(admin, topics, partitions, protocol::offset_query::earliest);
  Offsets ends = peek_offsets(admin, topics, partitions, protocol::offset_query::latest);
  return pair_up(partitions, std::move(starts), std::move(ends));
}

} // namespace beck::client
