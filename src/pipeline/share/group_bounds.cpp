#include "pipeline/share/group_bounds.h"

#include "base/clock.h"
#include "base/logging.h"
#include "client/admin/share_groups.h"
#include "protocol/api/list_offsets.h"

namespace beck::pipeline {
namespace {

client::Partitions all_partitions_in(const client::Topics& topics) {
  client::Partitions partitions;
  for (const auto& [name, topic] : topics) {
    for (const client::PartitionDescription& partition : topic.partitions) {
      partitions.insert({name, partition.index});
    }
  }
  return partitions;
}

Result<client::Partitions> unstarted_partitions(client::Admin& admin, const std::string& group,
                                                const client::Topics& topics) {
  BECK_ASSIGN(auto offsets, client::fetch_share_offsets(admin, group));
  client::Partitions partitions = all_partitions_in(topics);
  std::erase_if(partitions,
                [&](const TopicPartition& name) { return offsets[name].start.is_set(); });
  return partitions;
}

int64_t start_query_of(client::OffsetReset reset) {
  using enum client::OffsetReset::Kind;
  if (reset.kind == by_duration) {
    return std::max<int64_t>(wall_clock_ms() - reset.duration_ms, 0);
  }
  return reset.kind == earliest ? protocol::offset_query::earliest : protocol::offset_query::latest;
}

} // namespace

Result<bool> start_at_beginning(client::Admin& admin, const std::string& group,
                                const client::Topics& topics) {
  BECK_ASSIGN(client::Partitions unstarted, unstarted_partitions(admin, group, topics));
  if (unstarted.empty()) {
    return true;
  }
  BECK_ASSIGN(const client::Offsets starts,
              client::list_all_offsets(admin, unstarted, protocol::offset_query::earliest));
  if (const Status moved = client::alter_share_offsets(admin, group, starts);
      moved.code() != ErrorCode::non_empty_group) {
    BECK_TRY(moved);
    return true;
  }
  // A member that was started at the same time may have done it.
  BECK_ASSIGN(unstarted, unstarted_partitions(admin, group, topics));
  return unstarted.empty();
}

Result<RemainingRecords> find_remaining_records(client::Admin& admin, const std::string& group,
                                                const client::Topics& topics,
                                                client::OffsetReset reset, bool reads_committed) {
  const client::Partitions partitions = all_partitions_in(topics);
  // The last stable offset is asked for last. If it is lower than the end, a transaction was open
  // all the while, and the group's lag includes all that lies between them.
  BECK_ASSIGN(client::LogRanges ranges, client::list_log_ranges(admin, partitions));
  BECK_ASSIGN(auto offsets, client::fetch_share_offsets(admin, group));
  BECK_ASSIGN(auto ends,
              client::list_all_offsets(admin, partitions, protocol::offset_query::latest,
                                       reads_committed ? protocol::isolation::read_committed
                                                       : protocol::isolation::read_uncommitted));
  BECK_ASSIGN(auto first_starts,
              client::list_all_offsets(admin, partitions, start_query_of(reset)));
  for (auto& [name, range] : ranges) {
    if (ends[name] < range.end) {
      log_warning("{} is read only up to offset {} of {}, where a transaction is open; see 'beck "
                  "transactions'",
                  name, ends[name], range.end);
      if (std::optional<int64_t>& lag = offsets[name].lag) {
        *lag -= range.end - ends[name];
      }
      range.end = ends[name];
    }
    const Offset start = offsets[name].start.is_set() ? offsets[name].start : first_starts[name];
    range.start = start.is_set() ? std::max(range.start, start) : range.end;
  }
  RemainingRecords remaining(ranges);
  remaining.on_group_offsets(offsets);
  return remaining;
}

} // namespace beck::pipeline
