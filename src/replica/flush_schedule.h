#pragma once

#include "replica/flush_pacing.h"
#include "replica/offset_waiters.h"
#include "storage/log.h"

namespace beck::replica {

struct PlannedFlush {
  storage::Flush flush;
  /// By how long the last one took; INT64_MAX if this one has much more to do.
  int64_t expected_ns = 0;
};

/// When one partition's log is fsynced, and who waits for that: for acks=all, by flush.messages and
/// flush.ms, and after a roll. One flush is requested or running at a time.
///
/// A flush is "required" if somebody waits for it. Until it is over, a leader's high watermark
/// stays at the flushed offset, and a follower does not fetch.
///
/// This only decides. It is part of a Partition, which calls it under its lock, sets the timer, and
/// asks the Flusher.
class FlushSchedule {
public:
  /// Whether a required flush is not over.
  bool is_awaited(const storage::Log& log) const { return log.flushed_offset() < required_; }
  /// How much of its own log a leader may count towards the high watermark.
  Offset durable_end(const storage::Log& log) const {
    return is_awaited(log) ? log.flushed_offset() : log.end_offset();
  }
  /// The flush waits for more writes. So do the followers, whose disks are likely as slow.
  bool is_gathering() const { return is_gathering_; }

  /// Requires a flush of all that has been written. True if that is new, and needs a request().
  bool require(const storage::Log& log);
  /// Whether flush.messages requires one.
  bool is_due_by_count(const storage::Log& log) const {
    return unrequired_records(log) >= log.config()->flush_messages;
  }
  /// If records that nobody waits for need a timer, gives its delay, and counts it as set.
  std::optional<int64_t> set_deadline(const storage::Log& log, bool syncs_acks_all);
  void clear_deadline() { has_deadline_ = false; }

  /// Gives the delay in nanoseconds with which to ask the Flusher; nothing if it has been asked.
  /// Without `includes_active` the flush need only cover finished segments.
  std::optional<int64_t> request(bool includes_active);
  /// The Flusher has come to the request. It calls one of these two.
  PlannedFlush begin(storage::Log& log);
  void cancel() { is_gathering_ = is_requested_ = false; }
  /// The flush has run, with whatever outcome. False if the log has been replaced since begin().
  bool end();
  /// After end(), if the flush has succeeded and its log is still in use: moves the flushed offset.
  void complete(storage::Log& log, const storage::Flush& flush);
  /// Whether that flush had segments to finish, so that the recovery point has moved.
  bool has_finished_segments() const { return finishes_segments_; }
  /// Whether more has been asked for while it ran.
  bool needs_another(const storage::Log& log) const {
    return includes_active_ || log.has_unflushed_segments();
  }

  /// `done` waits for what is required so far.
  void add_waiter(Task done) { waiters_.add(required_, std::move(done)); }
  OffsetWaiters<Task>& waiters() { return waiters_; }

  /// The log is about to be replaced, and the new one will be flushed whole. Gives the waiters, to
  /// be called after that.
  std::vector<Task> detach_log();
  void attach_log() { required_ = Offset(0); }

private:
  /// How many records are neither flushed nor required to be.
  int64_t unrequired_records(const storage::Log& log) const {
    return log.end_offset() - std::max(log.flushed_offset(), required_);
  }

  Offset required_{0};
  bool is_requested_ = false;
  bool includes_active_ = false;
  bool has_deadline_ = false;
  bool is_gathering_ = false;
  /// These two are about the flush that began last.
  bool is_of_present_log_ = true;
  bool finishes_segments_ = false;
  FlushPacing pacing_;
  OffsetWaiters<Task> waiters_;
};

} // namespace beck::replica
