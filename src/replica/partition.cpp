#include "replica/partition.h"

#include "base/logging.h"

// Leading and writing a partition. See also partition_reading.cpp and partition_upkeep.cpp.

namespace beck::replica {
namespace {

Error offline(const TopicPartition& name, const Error& cause) {
  log_error("{} is offline: {}", name, cause.message);
  return failure(ErrorCode::kafka_storage_error, "{} is offline: {}", name, cause.message);
}

auto retention_of(const config::LogConfig& config) {
  return std::tuple(config.deletes, config.retention_ms, config.retention_bytes);
}

} // namespace

Partition::Partition(TopicPartition name, const storage::DataDirectory* directory,
                     Result<std::unique_ptr<storage::Log>> log, Background background)
    : name_(std::move(name)), directory_(directory), background_(background) {
  if (log) {
    log_ = *std::move(log);
  } else {
    fault_ = offline(name_, log.error());
  }
}

void Partition::update(const metadata::PartitionState& state, NodeId self,
                       storage::Log::Config config) {
  Lock lock(mutex_);
  is_leader_ = state.leader == self;
  if (std::exchange(leader_epoch_, state.leader_epoch) != state.leader_epoch) {
    // Another leader may write markers meanwhile.
    admissions_.expire(INT64_MAX);
  }
  replica_count_ = std::ssize(state.replicas);
  in_sync_count_ = std::ssize(state.in_sync);
  if (!fault_) {
    if (retention_of(*config) != retention_of(*log_->config())) {
      background_.disk.post([self = shared_from_this()] {
        if (const Status applied = self->apply_retention(); !applied) {
          log_warning("{}", applied.error().message);
        }
      });
    }
    // A deadline by the old flush.ms may be hours away.
    has_flush_deadline_ &= config->flush_ms == log_->config()->flush_ms;
    log_->set_config(std::move(config));
    if (is_leader_) {
      log_->begin_epoch(leader_epoch_);
      schedule_flushes();
      advance_high_watermark();
    }
  }
  announce(lock);
}

void Partition::retire() {
  is_retired_ = true;
  const std::lock_guard upkeep(upkeep_mutex_);
  Lock lock(mutex_);
  fault_ = failure(ErrorCode::unknown_topic_or_partition, "{} has been deleted", name_);
  if (log_) {
    log_->retire();
  }
  announce(lock);
}

bool Partition::is_leader() {
  const Lock lock(mutex_);
  return static_cast<bool>(check_leader());
}

Status Partition::check_leader(LeaderEpoch current_epoch) const {
  if (fault_) {
    return *fault_;
  }
  if (current_epoch != LeaderEpoch() && current_epoch != leader_epoch_) {
    return failure(current_epoch < leader_epoch_ ? ErrorCode::fenced_leader_epoch
                                                 : ErrorCode::unknown_leader_epoch,
                   "{} is at leader epoch {}, not {}", name_, leader_epoch_, current_epoch);
  }
  if (!is_leader_) {
    return failure(ErrorCode::not_leader_or_follower, "this broker does not lead {}", name_);
  }
  return {};
}

Status Partition::check_writable(bool needs_all_replicas) const {
  BECK_TRY(check_leader());
  const int64_t needed = std::min(log_->config()->min_insync_replicas, replica_count_);
  if (needs_all_replicas && in_sync_count_ < needed) {
    return failure(ErrorCode::not_enough_replicas, "{} has {} replicas in sync, and needs {}",
                   name_, in_sync_count_, needed);
  }
  return {};
}

Status Partition::admit(const record::Batch& batch, Ticket ticket) const {
  if (!batch.is_transactional() || !batch.producer_id().is_set()) {
    return {};
  }
  return admissions_.check({batch.producer_id(), batch.producer_epoch(), batch.base_sequence()},
                           ticket, log_->producers());
}

Result<Ticket> Partition::issue_ticket(const TransactionalWrite& write, int64_t now_ms) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader());
  return admissions_.issue(write, log_->producers(), now_ms);
}

Status Partition::check_ticket(const TransactionalWrite& write, Ticket ticket) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader());
  return admissions_.check(write, ticket, log_->producers());
}

Result<Written> Partition::append(MutableBytes batch, bool needs_all_replicas, int64_t now_ms,
                                  Ticket ticket) {
  const record::Batch header(view_of(batch));
  Lock lock(mutex_);
  BECK_TRY(check_writable(needs_all_replicas));
  BECK_TRY(admit(header, ticket));
  BECK_ASSIGN(const storage::Appended place, log_->append(batch, now_ms));
  if (header.is_transactional()) {
    admissions_.note_batch(header.producer_id());
  }
  return conclude(place, needs_all_replicas, lock);
}

Result<Written> Partition::append_own(MutableBytes batch, int64_t now_ms, Ticket ticket) {
  const record::Batch header(view_of(batch));
  Lock lock(mutex_);
  BECK_TRY(check_writable(true));
  BECK_TRY(admit(header, ticket));
  BECK_ASSIGN(const storage::Appended place, log_->append_unsequenced(batch, now_ms));
  admissions_.note_batch(header.producer_id());
  return conclude(place, true, lock);
}

Result<Written> Partition::append(const record::TransactionMarker& marker, int64_t now_ms) {
  Lock lock(mutex_);
  BECK_TRY(check_writable(true));
  BECK_ASSIGN(const storage::Appended place, log_->append(marker, now_ms));
  admissions_.note_marker(marker);
  return conclude(place, true, lock);
}

Written Partition::conclude(const storage::Appended& place, bool needs_all_replicas, Lock& lock) {
  schedule_flushes();
  advance_high_watermark();
  const bool is_done = high_watermark_ >= place.next_offset ||
                       (!needs_all_replicas && log_->flushed_offset() >= required_flush_);
  const Written written{place, log_->start_offset(), is_done};
  announce(lock);
  return written;
}

void Partition::await_commit(Offset end, Callback<void(Status)> done) {
  Lock lock(mutex_);
  const Status leading = check_leader();
  if (leading && high_watermark_ < end) {
    awaited_commits_.emplace(end, std::move(done));
    return;
  }
  lock.unlock();
  done(leading);
}

void Partition::advance_high_watermark() {
  // The leader is the only replica, so a batch is committed once it is as durable as asked.
  const bool awaits_flush = log_->flushed_offset() < required_flush_;
  high_watermark_ =
      std::max(high_watermark_, awaits_flush ? log_->flushed_offset() : log_->end_offset());
  log_->note_high_watermark(high_watermark_);
}

void Partition::announce(Lock& lock) {
  if (std::exchange(announced_high_watermark_, high_watermark_) != high_watermark_ || !is_leader_ ||
      fault_) {
    for (Watcher* watcher : watchers_) {
      watcher->wake();
    }
  }
  if (awaited_commits_.empty()) {
    return;
  }
  const Status leading = check_leader();
  const auto end = leading ? awaited_commits_.upper_bound(high_watermark_) : awaited_commits_.end();
  std::vector<Callback<void(Status)>> decided;
  for (auto each = awaited_commits_.begin(); each != end; each = awaited_commits_.erase(each)) {
    decided.push_back(std::move(each->second));
  }
  lock.unlock();
  for (const auto& done : decided) {
    done(leading);
  }
}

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
    return;
  }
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
  if (outcome) {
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
  }
  announce(lock);
}

std::optional<Partition::Progress> Partition::progress() {
  const Lock lock(mutex_);
  if (fault_) {
    return std::nullopt;
  }
  return Progress{log_->start_offset(), high_watermark_, log_->recovery_point(),
                  log_->first_dirty_offset(), log_->size_bytes()};
}

void Partition::expire_producers(int64_t cutoff_ms) {
  const Lock lock(mutex_);
  if (!fault_) {
    log_->expire_producers(cutoff_ms);
    admissions_.expire(cutoff_ms);
  }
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
