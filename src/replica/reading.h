#pragma once

#include "protocol/constants.h"
#include "storage/log.h"

// What the readers of a partition ask, and are told.

namespace beck::replica {

/// Someone who waits for more to read.
class Watcher {
public:
  /// Called on any thread, under the partition's lock: it may only hand work to a loop.
  virtual void wake() = 0;
  /// For a follower's fetch: as in FollowerFetch.
  virtual int64_t sent_after_ns() const { return INT64_MAX; }

protected:
  ~Watcher() = default;
};

/// Whether a reader may go up to the high watermark, only up to the last stable offset, or, as a
/// replica does, to the end of the log.
enum class Isolation : uint8_t { uncommitted, committed, none };

/// Who may serve a reader (KIP-392).
enum class Source : uint8_t { leader, any_replica };

constexpr Isolation isolation_from(int8_t level) {
  return level == protocol::isolation::read_committed ? Isolation::committed
                                                      : Isolation::uncommitted;
}

/// What a reader says of itself.
struct FetchPosition {
  Offset offset;
  /// Unset skips the check (KIP-320).
  LeaderEpoch current_epoch;
  /// Of the last batch that it has. Unset skips the check.
  LeaderEpoch last_fetched_epoch;
  /// Of a follower's own log.
  Offset start_offset;

  bool operator==(const FetchPosition&) const = default;
};

struct PlannedFetch {
  storage::PlannedRead read;
  Offset high_watermark;
  Offset last_stable_offset;
  Offset log_start_offset;
  /// For Isolation::committed: the aborted transactions that the read may hold records of.
  std::vector<storage::AbortedTransactionEntry> aborted;
  /// The read ends early, to keep that list short.
  bool is_cut_short = false;
  /// Set, with nothing to read, if the reader's history parts from this log's.
  storage::EpochOffset divergence;
  /// For watch(): the high watermark or, with Isolation::none, the end of the log.
  Offset seen;
  /// For a follower: the leader's rate applies, and the follower may be held back by it.
  bool is_throttled = false;
  bool may_be_held_back = false;
  /// For a follower: the leader waits for its next fetch, so this one is to be answered now.
  bool is_due = false;
};

} // namespace beck::replica
