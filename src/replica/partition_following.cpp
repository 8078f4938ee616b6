#include "base/clock.h"
#include "replica/partition.h"

// A follower's log, which is its leader's byte for byte.

namespace beck::replica {

Status Partition::check_follower(LeaderEpoch epoch) const {
  BECK_TRY(check_serves(epoch, Source::any_replica));
  return leadership_ ? failure(ErrorCode::fenced_leader_epoch, "this broker leads {}", name_)
                     : check_not_held();
}

bool Partition::has_hole() {
  const Lock lock(mutex_);
  return !fault_ && log_->hole();
}

FetchPosition Partition::next_position() const {
  if (const auto& hole = log_->hole()) {
    return {hole->first, state_.leader_epoch, log_->epochs().epoch_at(hole->first - 1),
            std::min(log_->start_offset(), hole->first)};
  }
  return {log_->end_offset(), state_.leader_epoch, log_->epochs().latest(), log_->start_offset()};
}

Status Partition::check_is_at(const FetchPosition& position) const {
  BECK_TRY(check_follower(position.current_epoch));
  const FetchPosition now = next_position();
  return now.offset == position.offset && now.last_fetched_epoch == position.last_fetched_epoch
             ? Status()
             : failure(ErrorCode::not_leader_or_follower, "{} has moved on", name_);
}

Result<FetchPosition> Partition::position(LeaderEpoch epoch) {
  const Lock lock(mutex_);
  BECK_TRY(check_follower(epoch));
  require_flush_for_acks_all(); // An append that failed half way has not asked for it.
  if (awaits_flush()) {
    return failure(ErrorCode::not_leader_or_follower, "{} is being synced", name_);
  }
  log_->drop_empty_epochs();
  return next_position();
}

Result<FetchPosition> Partition::append(const FetchPosition& position, const Copy& copy) {
  BECK_ASSIGN(const auto batches, storage::copied_batches(copy.batches, position.current_epoch));
  const int64_t now_ms = wall_clock_ms();
  Lock lock(mutex_);
  BECK_TRY(check_follower(position.current_epoch));
  if (position.offset != log_->end_offset()) {
    return next_position();
  }
  if (!batches.empty() && batches.front().base_offset() < position.offset &&
      log_->start_offset() == position.offset) {
    // Records were deleted up to the middle of a batch.
    return Error{ErrorCode::offset_out_of_range};
  }
  for (const record::Batch& batch : batches) {
    BECK_TRY(reported(log_->append_copy(batch, now_ms)));
  }
  if (!batches.empty()) {
    require_flush_for_acks_all();
    schedule_flushes();
  }
  unconfirmed_end_ = Offset(0);
  high_watermark_ = std::max(high_watermark_, std::min(copy.high_watermark, log_->end_offset()));
  log_->note_high_watermark(high_watermark_);
  if (const Offset start = std::min(copy.log_start_offset, high_watermark_);
      start > log_->start_offset()) {
    log_->advance_start(start);
    BECK_TRY(reported(log_->store_start()));
    background_.on_progress();
  }
  const FetchPosition next = next_position();
  announce(lock);
  return next;
}

std::optional<storage::Cut> Partition::cut_at(Offset end) const {
  if (log_->hole() && end >= log_->hole()->first) {
    return storage::Cut::refetched;
  }
  if (end < high_watermark_) {
    return storage::Cut::committed;
  }
  // A follower's high watermark is a fetch behind its leader's.
  if (state_.leader_recovery_state != 0) {
    return storage::Cut::unclean;
  }
  return end < unconfirmed_end_ ? std::optional(storage::Cut::unconfirmed) : std::nullopt;
}

Status Partition::truncate(const FetchPosition& position, storage::EpochOffset divergence) {
  Offset end;
  std::optional<storage::Cut> cut;
  const auto plan = [&]() -> Status {
    BECK_TRY(check_is_at(position));
    end = log_->common_end(divergence);
    cut = cut_at(end);
    return {};
  };
  return replace_log(plan, [&](storage::Log& log) { return std::move(log).cut_replica(end, cut); });
}

Status Partition::restart_at(const FetchPosition& position, Offset start) {
  Lock lock(mutex_);
  if (!fault_ && log_->hole() && start <= log_->end_offset()) {
    // The leader has deleted some of what is missing here, or all of it.
    if (start >= log_->hole()->end) {
      log_->accept_hole();
      return {};
    }
    lock.unlock();
    return truncate(position, {LeaderEpoch(), position.offset});
  }
  lock.unlock();
  return replace_log([&] { return check_is_at(position); },
                     [&](storage::Log& log) { return std::move(log).restart_at(start); });
}

} // namespace beck::replica
