#pragma once

#include "replica/isr_tracker.h"
#include "storage/log.h"

namespace beck::replica {

/// A replica's high watermark: the offset before which records are committed, and so may be read
/// by consumers and acknowledged for acks=all. It goes back only when the log is truncated. It is
/// part of a Partition, under whose lock it is used.
class HighWatermark {
public:
  Offset offset() const { return offset_; }

  /// For a log that has been opened. With nothing `checkpointed` it starts at the log's start.
  void restore(const storage::Log& log, std::optional<Offset> checkpointed);
  /// For a log that has been truncated or replaced.
  void clamp_to(const storage::Log& log);

  /// For a leader with min.insync.replicas in its ISR: moves to what the whole ISR has, and no
  /// further than `durable_end`, which is how much of its own log the leader may count.
  void advance_as_leader(storage::Log& log, Offset durable_end, const IsrTracker& isr,
                         int64_t max_lag_ms);
  /// For a follower that has appended what came with its leader's high watermark.
  void advance_as_follower(storage::Log& log, Offset leader_high_watermark);

  /// Why a follower that truncates at `end` must save the records first, if it must.
  std::optional<storage::TruncationReason> reason_to_save(const storage::Log& log, Offset end,
                                                          bool is_leader_recovering) const;

private:
  void raise(storage::Log& log, Offset offset);

  Offset offset_{0};
  /// The checkpoint may be out of date, so records up to here may have been committed, until a
  /// leader tells.
  Offset unconfirmed_end_{0};
};

} // namespace beck::replica
