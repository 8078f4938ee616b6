#include "base/clock.h"
#include "base/logging.h"
#include "replica/partition.h"

// Retention, DeleteRecords, compaction and replacing the log: planned under the partition's lock,
// and run outside it.

namespace beck::replica {

class Partition::SwapHost final : public storage::CompactionHost {
public:
  SwapHost(Partition& partition, const std::atomic<bool>& stop)
      : partition_(partition), stop_(stop) {}

  bool is_cancelled() override { return stop_ || partition_.is_retired_ || partition_.wants_log_; }

  void begin_swap(const storage::Segment& cleaned, size_t replaced_count,
                  storage::AbortedTransactions::Entries aborted) override {
    const Lock lock(partition_.mutex_);
    partition_.log_->begin_swap(cleaned, replaced_count, aborted);
  }

  void end_swap() override {
    const Lock lock(partition_.mutex_);
    partition_.log_->end_swap();
  }

private:
  Partition& partition_;
  const std::atomic<bool>& stop_;
};

void Partition::follow_config() {
  const int64_t now_ms = steady_clock_ms();
  const int64_t delay_ms = background_.retention_delay_ms;
  retention_.in_force(now_ms); // A wait that is over does not begin again.
  if (retention_.update(config_, now_ms + delay_ms)) {
    background_.scheduler.after(delay_ms, [weak = weak_from_this(), &disk = background_.disk] {
      disk.post([weak] {
        const auto self = weak.lock();
        if (const Status applied = self ? self->apply_retention() : Status(); !applied) {
          log_warning("{}", applied.error().message);
        }
      });
    });
  }
  log_->set_config(retention_.in_force(now_ms));
}

Status Partition::apply_retention() {
  wants_retention_ = true;
  while (wants_retention_) {
    const std::unique_lock upkeep(upkeep_mutex_, std::try_to_lock);
    if (!upkeep) {
      break;
    }
    wants_retention_ = false;
    BECK_TRY(remove_expired_segments());
  }
  return {};
}

Status Partition::remove_expired_segments() {
  Lock lock(mutex_);
  if (fault_) {
    return {};
  }
  follow_config();
  BECK_ASSIGN(const storage::Removal removal,
              log_->expire_segments(high_watermark_, wall_clock_ms()));
  if (removal.base_offsets.empty()) {
    return {};
  }
  schedule_flushes();
  lock.unlock();
  background_.on_progress();
  return removal.run();
}

Result<Offset> Partition::delete_records(Offset offset) {
  Lock lock(mutex_);
  BECK_TRY(check_leader());
  if (config_->compacts && !config_->deletes) {
    return failure(ErrorCode::policy_violation, "the cleanup.policy of {} lacks delete", name_);
  }
  const Offset start = offset == Offset() ? high_watermark_ : offset;
  if (!start.is_set() || start > high_watermark_) {
    return failure(ErrorCode::offset_out_of_range, "{} ends at {}, not {}", name_, high_watermark_,
                   offset);
  }
  log_->advance_start(start);
  const Offset new_start = log_->start_offset();
  lock.unlock();
  BECK_TRY(apply_retention());
  lock.lock();
  // After the segments have gone, which may have made room for it.
  BECK_TRY(fault_ ? Status() : reported(log_->store_start()));
  request_flush(false);
  return new_start;
}

std::optional<storage::Compaction> Partition::plan_compaction() {
  const Lock lock(mutex_);
  if (fault_ || is_uncleanable_) {
    return std::nullopt;
  }
  follow_config();
  return log_->plan_compaction(high_watermark_);
}

std::optional<storage::CleaningRange> Partition::due_compaction() {
  const auto compaction = plan_compaction();
  if (!compaction) {
    return std::nullopt;
  }
  const storage::CleaningRange range = compaction->find_range(wall_clock_ms());
  return range.is_due ? std::optional(range) : std::nullopt;
}

Status Partition::compact(Offset end, int64_t max_map_bytes, const std::atomic<bool>& stop) {
  std::unique_lock upkeep(upkeep_mutex_);
  const Status compacted = run_passes(end, max_map_bytes, stop);
  if (stop || is_retired_ || wants_log_) {
    return {};
  }
  is_uncleanable_ = compacted.code() == ErrorCode::corrupt_message;
  upkeep.unlock();
  Status removed = apply_retention();
  return compacted ? removed : compacted.error().within(fmt::format("cannot compact {}", name_));
}

Status Partition::run_passes(Offset end, int64_t max_map_bytes, const std::atomic<bool>& stop) {
  SwapHost host(*this, stop);
  for (auto plan = plan_compaction(); plan && plan->first_dirty < end; plan = plan_compaction()) {
    BECK_ASSIGN(const Offset reached, plan->run(end, max_map_bytes, wall_clock_ms(), host));
    const Lock lock(mutex_);
    log_->mark_compacted(reached);
    background_.on_progress();
  }
  return {};
}

void Partition::hold_writes(bool holds) {
  const Lock lock(mutex_);
  holds_writes_ = holds;
}

Status Partition::move_to(storage::DataDirectory& target, storage::Log& copy) {
  const auto check = [&]() -> Status {
    BECK_TRY(check_serves(LeaderEpoch(), Source::any_replica));
    return log_->end_offset() == copy.end_offset() ? Status() : failure("it has been truncated");
  };
  return replace_log(check, [&](storage::Log& old) -> Result<LogPointer> {
    old.retire();
    copy.retire();
    // A crash between the two renames leaves the copy, which the next start takes.
    storage::DataDirectory& origin = *directory_;
    FileSystem& file_system = target.file_system();
    BECK_TRY(origin.discard(name_));
    BECK_TRY(file_system.sync_directory(origin.path()));
    const std::string path = target.path() + '/' + to_string(name_);
    BECK_TRY(file_system.rename(copy.directory(), path));
    directory_ = &target;
    BECK_TRY(file_system.sync_directory(target.path()));
    return storage::Log::open(target.files(), path,
                              {copy.is_closed(), copy.end_offset(), old.start_offset()},
                              old.config());
  });
}

Status Partition::replace_log(const Callback<Status()>& check,
                              const Callback<Result<LogPointer>(storage::Log&)>& replace) {
  wants_log_ = true;
  const std::lock_guard upkeep(upkeep_mutex_);
  wants_log_ = false;
  Lock lock(mutex_);
  BECK_TRY(check());
  const LogPointer old = std::move(log_);
  ++log_number_;
  const auto no_longer_awaited = std::exchange(flushing_.awaited, {});
  is_replacing_log_ = true;
  fault_ = failure(ErrorCode::not_leader_or_follower, "the log of {} is being replaced", name_);
  lock.unlock();

  auto replaced = replace(*old);
  if (const Status flushed = replaced ? (*replaced)->flush() : Status(); !flushed) {
    replaced = flushed.error();
  }
  storage::DataDirectory* const home = directory_;
  // Or a crash would have recovery trust what is written next.
  const Status lowered = !replaced         ? replaced.error()
                         : home != nullptr ? home->lower_checkpoints(name_, **replaced)
                                           : Status();
  lock.lock();
  if (!lowered) {
    fault_ = failure(ErrorCode::kafka_storage_error, "{} is offline: {}", name_,
                     lowered.error().message);
    report_failure(lowered.error());
  }
  if (std::exchange(is_replacing_log_, false) && lowered) {
    fault_.reset();
    log_ = *std::move(replaced);
    high_watermark_ = std::clamp(high_watermark_, log_->start_offset(), log_->end_offset());
    unconfirmed_end_ = std::min(unconfirmed_end_, log_->end_offset());
    flushing_.required = Offset(0);
    adopt_state();
    background_.on_progress();
  }
  Status outcome = fault_ ? *fault_ : Status();
  announce(lock);
  for (const auto& [offset, done] : no_longer_awaited) {
    done();
  }
  return outcome;
}

} // namespace beck::replica
