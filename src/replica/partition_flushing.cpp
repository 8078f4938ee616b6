#include "base/clock.h"
#include "replica/flusher.h"
#include "replica/offline.h"
#include "replica/partition.h"

// When a partition's log is synced: for acks=all, by its flush settings, after a roll, and at the
// end.

namespace beck::replica {
namespace {

/// With acks.all.fsync, writes that nobody waits for are synced at the next multiple of this. All
/// partitions then ask together, and can share a sync.
constexpr int64_t flush_period_ms = 500;
/// A flush of more than this does not take the time of a small one.
constexpr int64_t max_small_flush_bytes = 256 * kibibyte;

/// A producer sends its next requests as it gets the answers to the last. On a slow disk it is
/// worth a fifth of a sync to wait for them, or the first would have a sync to itself.
int64_t gathering_delay_ns(int64_t sync_ns) {
  constexpr int64_t min_slow_sync_ns = 2'000'000;
  constexpr int64_t max_delay_ns = 2'000'000;
  return sync_ns < min_slow_sync_ns ? 0 : std::min(sync_ns / 5, max_delay_ns);
}

bool is_of_one_file(const storage::Flush& flush) {
  return flush.files.empty() && !flush.syncs_names;
}

} // namespace

bool Partition::schedule_flushes() {
  const config::LogConfig& config = *log_->config();
  const int64_t unflushed =
      log_->end_offset() - std::max(log_->flushed_offset(), flushing_.required);
  const bool is_due = unflushed >= config.flush_messages;
  if (is_due) {
    require_flush();
  } else if (unflushed > 0 && !flushing_.has_deadline &&
             (config.flush_ms != INT64_MAX || background_.syncs_acks_all)) {
    flushing_.has_deadline = true;
    const int64_t period_ms = background_.syncs_acks_all
                                  ? flush_period_ms - steady_clock_ms() % flush_period_ms
                                  : INT64_MAX;
    background_.scheduler.after(std::min(config.flush_ms, period_ms), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) {
        const Lock lock(self->mutex_);
        self->flushing_.has_deadline = false;
        self->request_flush(true);
      }
    });
  }
  if (log_->has_unflushed_segments()) {
    request_flush(false);
  }
  return is_due;
}

void Partition::require_flush() {
  const Offset end = log_->end_offset();
  if (end > std::max(log_->flushed_offset(), flushing_.required)) {
    flushing_.required = end;
    ++flushing_.new_requirements;
    request_flush(true);
  }
}

bool Partition::require_flush(Offset end) {
  const Lock lock(mutex_);
  if (fault_ || !background_.syncs_acks_all || end <= log_->flushed_offset() ||
      end > log_->end_offset()) {
    return false;
  }
  require_flush();
  return true;
}

void Partition::await_flush(Task done) {
  Lock lock(mutex_);
  if (!fault_ && awaits_flush()) {
    flushing_.awaited.emplace(flushing_.required, std::move(done));
    return;
  }
  lock.unlock();
  done();
}

void Partition::request_flush(bool includes_active) {
  flushing_.includes_active |= includes_active;
  if (!std::exchange(flushing_.is_requested, true)) {
    const bool is_busy = flushing_.last_requirements + flushing_.new_requirements > 2 ||
                         (flushing_.began_ns > 0 && flushing_.new_requirements > 0);
    const int64_t delay_ns = is_busy ? gathering_delay_ns(flushing_.last_ns) : 0;
    flushing_.is_gathering = delay_ns > 0;
    background_.flusher.request(shared_from_this(), delay_ns);
  }
}

std::optional<PlannedFlush> Partition::begin_flush() {
  Lock lock(mutex_);
  flushing_.is_gathering = false;
  if (fault_) {
    flushing_.is_requested = false;
    return std::nullopt;
  }
  flushing_.log_number = log_number_;
  flushing_.began_ns = steady_clock_ns();
  flushing_.finishes_segments = log_->has_unflushed_segments();
  flushing_.last_requirements = std::exchange(flushing_.new_requirements, 0);
  storage::Flush flush = log_->plan_flush(std::exchange(flushing_.includes_active, false));
  const bool is_small = is_of_one_file(flush) && flush.new_bytes <= max_small_flush_bytes;
  PlannedFlush planned{std::move(flush), is_small ? flushing_.last_ns : INT64_MAX};
  announce(lock);
  return planned;
}

void Partition::end_flush(const storage::Flush& flush, const Status& outcome) {
  Lock lock(mutex_);
  flushing_.is_requested = false;
  if (fault_) {
    return;
  }
  if (flushing_.log_number != log_number_) {
    request_flush(true);
  } else if (outcome) {
    if (flush.active && is_of_one_file(flush)) {
      flushing_.last_ns = steady_clock_ns() - flushing_.began_ns;
    }
    log_->finish_flush(flush);
    advance_high_watermark();
    if (flushing_.finishes_segments) {
      background_.on_progress();
    }
    if (flushing_.includes_active || log_->has_unflushed_segments()) {
      request_flush(false);
    }
  } else {
    // After a failed sync the kernel may have dropped the pages, so trying again proves nothing.
    fault_ = offline(name_, outcome.error());
    report_failure(outcome.error());
  }
  flushing_.began_ns = 0;
  announce(lock);
}

Result<storage::Flush> Partition::plan_close() {
  const Lock lock(mutex_);
  return fault_ ? *fault_ : log_->plan_close();
}

bool Partition::finish_close(const storage::Flush& flush) {
  const Lock lock(mutex_);
  log_->finish_flush(flush);
  advance_high_watermark();
  return log_->is_closed();
}

} // namespace beck::replica
