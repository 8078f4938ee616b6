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

} // namespace

int64_t Partition::unrequired_records() const {
  return log_->end_offset() - std::max(log_->flushed_offset(), flushing_.required);
}

bool Partition::schedule_flushes() {
  const config::LogConfig& config = *log_->config();
  const int64_t unflushed = unrequired_records();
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
  if (unrequired_records() > 0) {
    flushing_.required = log_->end_offset();
    flushing_.pacing.note_waiter();
    request_flush(true);
  }
}

void Partition::require_flush_for_acks_all() {
  if (background_.syncs_acks_all) {
    require_flush();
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
    const int64_t delay_ns = flushing_.pacing.delay_ns();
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
  flushing_.finishes_segments = log_->has_unflushed_segments();
  PlannedFlush planned{log_->plan_flush(std::exchange(flushing_.includes_active, false))};
  planned.expected_ns = flushing_.pacing.begin(planned.flush, steady_clock_ns());
  announce(lock);
  return planned;
}

void Partition::end_flush(const storage::Flush& flush, const Status& outcome) {
  Lock lock(mutex_);
  flushing_.is_requested = false;
  const bool is_of_this_log = flushing_.log_number == log_number_;
  // The files of a log that has been replaced may have gone, but those that stay are the new one's.
  if (!outcome && (is_of_this_log ? !fault_ : !is_missing_file(outcome.error()))) {
    // After a failed sync the kernel may have dropped the pages, so trying again proves nothing.
    fault_ = offline(name_, outcome.error());
    is_replacing_log_ = false;
    report_failure(outcome.error());
  } else if (!fault_ && !is_of_this_log) {
    request_flush(true);
  } else if (!fault_) {
    flushing_.pacing.end(flush, steady_clock_ns());
    log_->finish_flush(flush);
    advance_high_watermark();
    if (flushing_.finishes_segments) {
      background_.on_progress();
    }
    if (flushing_.includes_active || log_->has_unflushed_segments()) {
      request_flush(false);
    }
  }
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
