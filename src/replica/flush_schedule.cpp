#include "replica/flush_schedule.h"

#include "base/clock.h"

namespace beck::replica {

bool FlushSchedule::require(const storage::Log& log) {
  if (unrequired_records(log) <= 0) {
    return false;
  }
  required_ = log.end_offset();
  pacing_.note_waiter();
  return true;
}

std::optional<int64_t> FlushSchedule::set_deadline(const storage::Log& log, bool syncs_acks_all) {
  // With acks.all.fsync, writes that nobody waits for are synced at the next multiple of this. All
  // partitions then ask together, and can share a sync.
  constexpr int64_t period_ms = 500;
  const int64_t flush_ms = log.config()->flush_ms;
  if (unrequired_records(log) <= 0 || has_deadline_ || (flush_ms == INT64_MAX && !syncs_acks_all)) {
    return std::nullopt;
  }
  has_deadline_ = true;
  return std::min(flush_ms, syncs_acks_all ? period_ms - steady_clock_ms() % period_ms : INT64_MAX);
}

std::optional<int64_t> FlushSchedule::request(bool includes_active) {
  includes_active_ |= includes_active;
  if (std::exchange(is_requested_, true)) {
    return std::nullopt;
  }
  const int64_t delay_ns = pacing_.delay_ns();
  is_gathering_ = delay_ns > 0;
  return delay_ns;
}

PlannedFlush FlushSchedule::begin(storage::Log& log) {
  is_gathering_ = false;
  is_of_present_log_ = true;
  finishes_segments_ = log.has_unflushed_segments();
  PlannedFlush planned{log.plan_flush(std::exchange(includes_active_, false))};
  planned.expected_ns = pacing_.begin(planned.flush, steady_clock_ns());
  return planned;
}

bool FlushSchedule::end() {
  is_requested_ = false;
  return is_of_present_log_;
}

void FlushSchedule::complete(storage::Log& log, const storage::Flush& flush) {
  pacing_.end(flush, steady_clock_ns());
  log.finish_flush(flush);
}

std::vector<Task> FlushSchedule::detach_log() {
  is_of_present_log_ = false;
  return waiters_.take_all();
}

} // namespace beck::replica
