#pragma once

#include "broker/fetch_sessions.h"
#include "replica/cluster_view.h"

#include <forward_list>

namespace beck::broker {

/// All that a fetch asks.
struct FetchOrder {
  FetchScope scope;
  bool uses_topic_ids = false;
  replica::Isolation isolation = replica::Isolation::uncommitted;
  /// It claims to come from another broker.
  bool is_from_follower = false;
  int64_t min_bytes = 0;
  int64_t max_bytes = 0;
};

/// One pass over a fetch's partitions.
struct FetchReading {
  enum class Verdict : uint8_t {
    answer,
    /// There is too little so far.
    wait,
    /// Some of it is not in the page cache, so a worker must read again.
    needs_disk,
  };

  Verdict verdict = Verdict::answer;
  /// One for each target.
  std::vector<protocol::FetchResponse::PartitionData> results;
  /// What the results' views point into.
  std::forward_list<Buffer> copies;
  /// With `wait`: the partitions to watch, and the high watermarks that they had.
  std::vector<std::pair<std::shared_ptr<replica::Partition>, Offset>> seen;
};

/// With `is_due` it answers with whatever there is.
FetchReading read_for_fetch(const replica::ClusterView& view, const FetchOrder& order, bool is_due,
                            Wait wait);

} // namespace beck::broker
