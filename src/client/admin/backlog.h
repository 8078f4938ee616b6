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

  int64_t lag() const { return std::max<int64_t>(end - position, 0); }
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
