#include "replica/offline.h"
#include "replica/partition.h"

#include <algorithm>

// When a partition's log is synced: by its flush settings, after a roll, and at the end.

namespace beck::replica {

void Partition::schedule_flushes() {
  const config::LogConfig& config = *log_->config();
  const Offset end = log_->end_offset();
  const int64_t unflushed = end - std::max(log_->flushed_offset(), required_flush_);
  if (unflushed >= config.flush_messages) {
    required_flush_ = end;
    request_flush(true);
  } else if (unflushed > 0 && config.flush_ms != INT64_MAX && !has_flush_deadline_) {
    has_flush_deadline_ = true;
    background_.scheduler.after(config.flush_ms, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) {
        const Lock lock(self->mutex_);
        self->has_flush_deadline_ = false;
        self->request_flush(true);
      }
    });
  }
  if (log_->has_unflushed_segments()) {
    request_flush(false);
  }
}

void Partition::request_flush(bool includes_active) {
  wants_active_flushed_ |= includes_active;
  if (!std::exchange(is_flushing_, true)) {
    background_.disk.post([self = shared_from_this()] { self->run_flushes(); });
  }
}

void Partition::run_flushes() {
  Lock lock(mutex_);
  if (fault_) {
    is_flushing_ = false;
    return;
  }
  const int64_t log_number = log_number_;
  const bool finishes_segments = log_->has_unflushed_segments();
  // Every append that arrives during one sync shares the next.
  const storage::Flush flush = log_->plan_flush(std::exchange(wants_active_flushed_, false));
  lock.unlock();
  const Status outcome = flush.run();
  lock.lock();
  is_flushing_ = false;
  if (fault_) {
    return;
  }
  if (log_number != log_number_) {
    request_flush(true);
  } else if (outcome) {
    log_->finish_flush(flush);
    advance_high_watermark();
    if (finishes_segments) {
      background_.on_progress();
    }
    if (wants_active_flushed_ || log_->has_unflushed_segments()) {
      request_flush(false);
    }
  } else {
    // After a failed sync the kernel may have dropped the pages, so trying again proves nothing.
    fault_ = offline(name_, outcome.error());
    report_failure(outcome.error());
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
