#pragma once

#include "base/rate_limit.h"
#include "broker/records/fetch_sessions.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"
#include "security/access.h"

#include <forward_list>

namespace beck::broker {

/// All that a fetch asks.
struct FetchParams {
  FetchScope scope;
  bool uses_topic_ids = false;
  replica::Isolation isolation = replica::Isolation::uncommitted;
  replica::Source source = replica::Source::leader;
  int64_t min_bytes = 0;
  int64_t max_bytes = 0;
  /// Of a consumer that is to be sent to a replica there; otherwise empty.
  std::string rack;
  /// Set if it comes from another broker.
  NodeId follower;
  BrokerEpoch follower_epoch;
  /// As in replica::FollowerFetch.
  int64_t sent_after_ns = INT64_MAX;
  /// What throttled followers are held to.
  RateLimit* rate = nullptr;
  /// A session's partitions are not in the request, so each is checked as it is read.
  security::Access access;
};

/// One pass over a fetch's partitions.
struct FetchReading {
  enum class ReadOutcome : uint8_t {
    answer,
    /// There is too little so far.
    wait,
    /// Some of it is not in the page cache, so a worker must read again.
    needs_disk,
  };

  ReadOutcome verdict = ReadOutcome::answer;
  /// One for each target.
  std::vector<protocol::FetchResponse::PartitionData> results;
  /// What the results' views point into.
  std::forward_list<Buffer> copies;
  /// With `wait`: the partitions to watch, and how far they could be read.
  std::vector<std::pair<std::shared_ptr<replica::Partition>, Offset>> seen;
};

/// Where in a fetch's life a pass comes.
struct FetchPass {
  /// The request has just arrived, so a follower's offsets show where it is now.
  bool is_first = false;
  /// It is answered with whatever there is.
  bool is_due = false;
  Wait wait = Wait::never;
};

FetchReading read_for_fetch(const replica::ClusterView& view, const FetchParams& order,
                            FetchPass pass);

} // namespace beck::broker
