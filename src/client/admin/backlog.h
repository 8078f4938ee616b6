#pragma once

#include "client/admin/group_offsets.h"

#include <deque>

namespace beck::client {

/// What a group has yet to read in one partition.
struct Backlog {
  TopicPartition partition;
  /// Unset if nothing is committed.
  Offset committed;
  /// Where the group would go on: the commit, but no earlier than the log's start.
  Offset position;
  Offset end;
  /// The client id of the member that has it, if any.
  std::string owner;

  // LagCounter fills in the rest.
  /// Offsets that hold a marker or an aborted record, or that compaction has emptied.
  int64_t without_record = 0;
  /// Offsets that an open transaction keeps from read_committed consumers.
  int64_t held_back = 0;
  /// Offsets that were not read, and so count as a record each.
  int64_t unexamined = 0;
  /// Why not, unless there were just too many.
  std::optional<Error> read_failure;

  static Backlog of(TopicPartition partition, Offset committed, Offset start, Offset end) {
    return {std::move(partition), committed, std::max(committed, start), end};
  }

  int64_t offset_lag() const { return std::max<int64_t>(end - position, 0); }
  /// The records that can be read now.
  int64_t lag() const { return offset_lag() - without_record - held_back; }
  bool is_held_back() const { return held_back > 0; }
  bool is_upper_bound() const { return unexamined > 0; }
  bool is_past_end() const { return committed > end; }
  bool is_before_start() const { return committed.is_set() && committed < position; }
};

/// For `partitions`, or if there are none, for every partition of each topic that the group has an
/// offset in or is assigned. Unlike measure_lag, it counts a partition that the group has not
/// reached yet. A group that does not exist has no offsets.
Result<std::vector<Backlog>> measure_backlog(Admin& admin, const std::string& group,
                                             Partitions partitions);

int64_t total_lag(const std::vector<Backlog>& backlog);

/// How fast a backlog moves, in records a second, over its last few measurements.
class BacklogTrend {
public:
  struct Rates {
    double consumed = 0;
    double produced = 0;
  };

  void add(int64_t now_ms, const std::vector<Backlog>& backlog);

  // Both give nothing until there are two measurements.
  std::optional<Rates> rates_of(const TopicPartition& partition) const;
  std::optional<Rates> total_rates() const;

  /// 0 with no lag, and nothing unless the lag is shrinking.
  std::optional<int64_t> time_to_catch_up_ms() const;

private:
  struct Measurement {
    int64_t at_ms = 0;
    std::map<TopicPartition, Backlog> backlog;
  };

  std::deque<Measurement> window_;
};

} // namespace beck::client
