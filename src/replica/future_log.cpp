#include "replica/future_log.h"

#include "base/clock.h"

namespace beck::replica {

Status FutureLog::open() {
  BECK_ASSIGN(log_, files_->file_system().exists(path_)
                        ? storage::Log::open(*files_, path_, {}, config_)
                        : storage::Log::create(*files_, path_, topic_id_, LeaderEpoch(), config_));
  log_->drop_empty_epochs();
  return {};
}

Result<FutureLog::Copied> FutureLog::copy_from(Partition& source) {
  BECK_TRY(log_ ? Status() : open());
  const auto plan =
      source.plan_fetch({log_->end_offset(), LeaderEpoch(), log_->epochs().latest()},
                        {.max_bytes = mebibyte}, Isolation::none, Source::any_replica);
  const auto start_at = [&](Offset start) -> Result<Copied> {
    BECK_ASSIGN(log_, std::move(*log_).restart_at(start));
    return Copied();
  };
  if (plan.code() == ErrorCode::offset_out_of_range) {
    const auto progress = source.progress();
    return progress ? start_at(progress->start_offset) : Copied();
  }
  if (plan.code() == ErrorCode::not_leader_or_follower && !source.is_retired()) {
    return Copied(); // It is being truncated.
  }
  BECK_TRY(plan);
  if (plan->divergence.offset.is_set()) {
    BECK_ASSIGN(log_, std::move(*log_).cut_back_to(log_->common_end(plan->divergence)));
    log_->drop_empty_epochs();
    return Copied();
  }
  const auto slice = plan->read.run(Wait::for_disk);
  if (!slice && storage::is_retired(slice.error())) {
    return Copied();
  }
  BECK_TRY(slice);
  BECK_ASSIGN(const Bytes bytes, slice->range.length > 0 ? slice->range.read() : Bytes());
  BECK_ASSIGN(const auto batches, storage::copied_batches(bytes, LeaderEpoch(INT32_MAX)));
  if (!batches.empty() && batches.front().base_offset() < log_->end_offset()) {
    // Records were deleted up to the middle of a batch.
    BECK_TRY(start_at(batches.front().base_offset()));
  }
  for (const record::Batch& batch : batches) {
    BECK_TRY(log_->append_copy(batch, wall_clock_ms()));
  }
  log_->note_high_watermark(plan->high_watermark);
  log_->advance_start(std::min(plan->log_start_offset, log_->end_offset()));
  return Copied{std::ssize(bytes), log_->end_offset() == plan->seen};
}

Result<bool> FutureLog::complete_from(Partition& source) {
  for (Copied copied; !copied.is_caught_up;) {
    BECK_ASSIGN(copied, copy_from(source));
    if (!copied.is_caught_up && copied.bytes == 0) {
      return false;
    }
  }
  BECK_ASSIGN(const storage::Flush flush, log_->plan_close());
  BECK_TRY(flush.run());
  return true;
}

} // namespace beck::replica
