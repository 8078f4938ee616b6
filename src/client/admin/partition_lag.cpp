#include "client/admin/partition_lag.h"

#include "client/admin/log_ranges.h"

namespace beck::client {

std::optional<int64_t> PartitionLag::lag() const {
  if (backlog) {
    return backlog->is_past_end() ? std::nullopt : std::optional(backlog->lag());
  }
  if (!log_end.is_set() || (!committed.offset.is_set() && !counts_from_start)) {
    return std::nullopt;
  }
  return committed.offset.is_set() ? log_end - committed.offset
                                   : std::max<int64_t>(log_end - log_start, 0);
}

Result<std::vector<PartitionLag>> measure_lag(Admin& admin, const GroupDescription& group) {
  // The commits are read before the ends, so that no lag comes out negative.
  BECK_ASSIGN(CommittedOffsets committed, fetch_group_offsets(admin, group.id));
  std::vector<PartitionLag> rows;
  Partitions partitions;
  for (const MemberDescription& member : group.members) {
    for (const TopicPartition& name : member.assignment) {
      rows.push_back({.partition = name, .committed = committed[name], .owner = &member});
      partitions.insert(name);
    }
  }
  for (const auto& [name, offset] : committed) {
    if (partitions.insert(name).second) {
      rows.push_back({name, offset});
    }
  }
  std::ranges::stable_sort(rows, {}, &PartitionLag::partition);

  BECK_ASSIGN(const Topics topics, list_topics(admin, topics_of(partitions)));
  std::erase_if(partitions, [&](const TopicPartition& name) { return !leader_of(name, topics); });
  BECK_ASSIGN(LogRanges ranges, list_log_ranges(admin, partitions));
  for (PartitionLag& row : rows) {
    row.log_start = ranges[row.partition].start;
    row.log_end = ranges[row.partition].end;
  }
  return rows;
}

std::vector<Backlog> count_lag(LagCounter& counter, std::vector<PartitionLag>& rows) {
  std::vector<Backlog> backlog;
  std::vector<PartitionLag*> counted;
  for (PartitionLag& row : rows) {
    if (row.lag()) {
      backlog.push_back(
          Backlog::of(row.partition, row.committed.offset, row.log_start, row.log_end));
      counted.push_back(&row);
    }
  }
  counter.count(backlog);
  for (size_t i = 0; i < counted.size(); ++i) {
    counted[i]->backlog = backlog[i];
  }
  return backlog;
}

} // namespace beck::client
