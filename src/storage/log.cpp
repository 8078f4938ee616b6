#include "storage/log.h"

#include "base/clock.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "storage/truncation.h"

#include <algorithm>

namespace beck::storage {

Log::Log(FileCache& files, std::string directory, Config config)
    : files_(files), directory_(std::move(directory)), config_(std::move(config)),
      roll_policy_(directory_, wall_clock_ms()) {}

Result<std::unique_ptr<Log>> Log::create(FileCache& files, std::string directory, Uuid topic_id,
                                         LeaderEpoch epoch, Config config) {
  std::unique_ptr<Log> log(new Log(files, std::move(directory), std::move(config)));
  // Nothing is synced until there are records to lose: the metadata log can recreate all this.
  BECK_TRY(files.file_system().make_directory(log->directory_));
  BECK_TRY(write_topic_id(files.file_system(), log->directory_, topic_id));
  BECK_TRY(log->segments_.add(Segment(files, log->directory_, Offset(0))).create());
  log->begin_epoch(epoch);
  BECK_TRY(log->store_epochs());
  log->unflushed_.forget_files();
  log->has_recalled_batches_ = true;
  return log;
}

Offset Log::stable_offset(Offset high_watermark) const {
  const Offset stable = transactions_.last_stable_offset(high_watermark, producers_);
  // Retention may have taken a transaction's first records.
  return std::min(std::max(stable, start_offset_), high_watermark);
}

void Log::begin_epoch(LeaderEpoch epoch) {
  // The file waits for the epoch's first record, so that a restart rewrites no idle partition's.
  has_unstored_epochs_ |= epochs_.begin(epoch, end_offset());
}

Result<Appended> Log::append(MutableBytes bytes, int64_t now_ms) {
  const record::Batch batch(view_of(bytes));
  if (batch.producer_id().is_set()) {
    BECK_ASSIGN(const auto earlier, check_producer(batch));
    if (earlier) {
      return *earlier;
    }
  }
  return append_unsequenced(bytes, now_ms);
}

Result<Appended> Log::append_unsequenced(MutableBytes bytes, int64_t now_ms) {
  const record::Batch batch(view_of(bytes));
  if (batch.size() > config_->segment_bytes) {
    return failure(ErrorCode::record_list_too_large,
                   "the batch has {} bytes, and the topic's segment.bytes is {}", batch.size(),
                   config_->segment_bytes);
  }
  const Offset base_offset = end_offset();
  record::set_offset_and_epoch(bytes, base_offset, epochs_.latest());
  BECK_TRY(write_at_end(batch, now_ms));
  return Appended{base_offset, end_offset(), batch.max_timestamp()};
}

Result<Appended> Log::append(const record::TransactionMarker& marker, int64_t now_ms) {
  BECK_TRY(producers_.check(marker));
  return append_unsequenced(marker.to_batch(now_ms).bytes(), now_ms);
}

Status Log::append_copy(const record::Batch& batch, int64_t now_ms) {
  if (batch.base_offset() < end_offset() || batch.last_offset() < batch.base_offset()) {
    return failure(ErrorCode::corrupt_message, "the batch from offset {} to {} cannot follow {}",
                   batch.base_offset(), batch.last_offset(), end_offset() - 1);
  }
  if (batch.last_offset() - end_offset() > INT32_MAX) {
    // An index cannot span the gap that compaction has left.
    mark_written();
    BECK_TRY(seal_active_segment());
    BECK_TRY(start_segment(batch.base_offset()));
  }
  has_unstored_epochs_ |= epochs_.begin(batch.leader_epoch(), batch.base_offset());
  Status written = write_at_end(batch, now_ms);
  if (!written) {
    drop_empty_epochs();
  }
  return written;
}

Status Log::write_at_end(const record::Batch& batch, int64_t now_ms) {
  mark_written();
  BECK_TRY(segments_.cut_torn_tail(file_system()));
  // Until the segment is finished recovery finds its epochs in it, so a full disk may put this off.
  static_cast<void>(store_epochs());
  if (roll_policy_.is_due(segments_.active(), batch, *config_, now_ms)) {
    BECK_TRY(roll());
    roll_policy_.note_rolled(now_ms);
  }

  BECK_TRY(segments_.append(batch, config_->index_interval_bytes));
  if (batch.is_control() && transactions_.note_marker(batch, producers_)) {
    // Until the segment is finished recovery rebuilds the index, so a full disk may put this off.
    static_cast<void>(store_transaction_index());
  }
  producers_.apply(batch);
  unflushed_.add_bytes(batch.size());
  return {};
}

Result<std::optional<Appended>> Log::check_producer(const record::Batch& batch) {
  auto verdict = producers_.check(batch);
  // A snapshot holds one batch of each producer, which may retry five after a restart.
  if (verdict.code() == ErrorCode::out_of_order_sequence_number && !has_recalled_batches_) {
    BECK_TRY(segments_.visit_recent_headers(
        [this](const record::Batch& past) { producers_.recall(past); }));
    has_recalled_batches_ = true;
    return producers_.check(batch);
  }
  return verdict;
}

Result<std::optional<Appended>> Log::find_forgotten_batch(const record::Batch& batch) {
  std::optional<Appended> place;
  const auto compare = [&](const record::Batch& past) {
    if (past.producer_id() == batch.producer_id() &&
        past.producer_epoch() == batch.producer_epoch() &&
        past.base_sequence() == batch.base_sequence() &&
        past.last_sequence() == batch.last_sequence()) {
      place = {past.base_offset(), past.next_offset(), past.max_timestamp()};
    }
  };
  BECK_TRY(producers_.is_behind(batch) ? segments_.visit_recent_headers(compare) : Status());
  return place;
}

void Log::drop_empty_epochs() {
  has_unstored_epochs_ |= epochs_.truncate_after(end_offset() - 1);
}

Offset Log::common_end(EpochOffset divergence) const {
  const EpochOffset own = epochs_.end_of(divergence.epoch, end_offset());
  return std::min(divergence.offset, own.offset.is_set() ? own.offset : end_offset());
}

Status Log::roll() {
  if (segments_.active().base_offset() == end_offset()) {
    return {};
  }
  mark_written();
  BECK_TRY(seal_active_segment());
  return start_segment(end_offset());
}

Status Log::start_segment(Offset base_offset) {
  Segment next(files_, directory_, base_offset);
  BECK_TRY(next.create());
  unflushed_.add_finished(segments_.active());
  segments_.add(std::move(next));
  transactions_.set_unstored(0);
  return {};
}

Status Log::seal_active_segment() {
  BECK_TRY(segments_.cut_torn_tail(file_system()));
  BECK_TRY(store_epochs());
  BECK_TRY(store_transaction_index());
  BECK_TRY(segments_.active().seal());
  unflushed_.add_files_of(segments_.active());
  if (snapshot_offset_ != end_offset()) {
    BECK_TRY(unflushed_.write_file(file_system(),
                                   offset_file_path(directory_, end_offset(), snapshot_suffix),
                                   encode_producer_snapshot(producers_.snapshot())));
    snapshot_offset_ = end_offset();
  }
  return {};
}

Status Log::store_epochs() {
  if (has_unstored_epochs_) {
    BECK_TRY(unflushed_.write_file(
        file_system(), fmt::format("{}/{}", directory_, leader_epochs_name), epochs_.format()));
    has_unstored_epochs_ = false;
  }
  return {};
}

Status Log::store_transaction_index() {
  return transactions_.store(file_system(), directory_, segments_.active().base_offset(),
                             unflushed_);
}

Flush Log::plan_flush(bool includes_active) {
  return unflushed_.plan_flush(file_system(), directory_, segments_.active(), includes_active);
}

Status Log::flush() {
  const Flush flush = plan_flush(true);
  BECK_TRY(flush.run());
  finish_flush(flush);
  return {};
}

Result<Flush> Log::plan_close() {
  if (!unflushed_.was_written()) {
    return Flush{.file_system = &file_system(), .directory = directory_, .end = end_offset()};
  }
  if (const Status sealed = seal_active_segment(); !sealed) {
    BECK_TRY(unless_disk_full(sealed));
    return plan_flush(true);
  }
  unflushed_.mark_closed();
  return plan_flush(true);
}

void Log::advance_start(Offset start) {
  start_offset_ = std::max(start_offset_, start);
  has_unstored_epochs_ |= epochs_.truncate_before(start_offset_);
}

Status Log::store_start() {
  if (!has_unstored_epochs_ || start_offset_ <= segments_.base_offset()) {
    return {};
  }
  mark_written();
  return unless_disk_full(store_epochs());
}

Result<Removal> Log::expire_segments(Offset high_watermark, int64_t now_ms) {
  Removal removal{&file_system(), directory_};
  size_t count = is_swapping_ ? 0
                              : count_expired(summarise(segments_.all()), *config_, start_offset_,
                                              high_watermark, now_ms);
  if (count == segments_.all().size()) {
    // A full disk cannot take the files that complete the segment, and soon will not need them.
    Status rolled = roll();
    if (!rolled && is_disk_full(rolled.error())) {
      rolled = start_segment(end_offset());
    }
    if (!rolled && --count == 0) {
      return rolled.error();
    }
  }
  removal.base_offsets = segments_.drop_oldest(count);
  advance_start(segments_.base_offset());
  transactions_.aborted().replace(Offset(0), segments_.base_offset(), {});
  if (count > 0) {
    // So that a restart does not take them for lost. A full disk must not keep them from going.
    mark_written();
    static_cast<void>(store_epochs());
  }
  return removal;
}

std::optional<Compaction> Log::plan_compaction(Offset high_watermark) const {
  if (!config_->compacts || is_swapping_ ||
      first_dirty_offset() >= segments_.active().base_offset()) {
    return std::nullopt;
  }
  const auto aborted = transactions_.aborted().since(Offset(0));
  return Compaction{&files_,
                    directory_,
                    config_,
                    {segments_.all().begin(), segments_.all().end()},
                    first_dirty_offset(),
                    std::min(stable_offset(high_watermark), unflushed_.flushed_sealed_end()),
                    producers_.snapshot(),
                    {aborted.begin(), aborted.end()}};
}

void Log::begin_swap(const Segment& cleaned, size_t replaced_count,
                     AbortedTransactions::Entries aborted) {
  const Offset end = segments_.replace(cleaned, replaced_count);
  transactions_.aborted().replace(cleaned.base_offset(), end, aborted);
  is_swapping_ = true;
}

Result<std::unique_ptr<Log>> Log::truncate(Offset end) && {
  BECK_INVARIANT(end >= start_offset_ && !is_swapping_);
  const std::span<const Segment> all = segments_.all();
  const auto last = std::ranges::upper_bound(all, end, {}, &Segment::base_offset) - 1;
  BECK_ASSIGN(const int64_t position, last->position_of(end));
  BECK_TRY(unless_disk_full(store_epochs()));
  retire();
  BECK_TRY(truncate_files(file_system(), directory_, {last, all.end()}, position));
  return open(files_, directory_,
              {.recovery_point = std::min(recovery_point(), last->base_offset()),
               .start_offset = start_offset_,
               .first_dirty_offset = std::min(first_dirty_offset_, last->base_offset())},
              config_);
}

Result<std::unique_ptr<Log>> Log::cut_replica(Offset end, std::optional<TruncationReason> cut) && {
  const Offset from = std::max(end, start_offset_);
  BECK_ASSIGN(const auto oldest_removed,
              detach_tail(file_system(), directory_, segments_.all(), from, cut));
  const bool cuts_batches = from < end_offset();
  BECK_ASSIGN(auto log, std::move(*this).cut_back_to(std::min(end, oldest_removed.value_or(end))));
  BECK_TRY(cuts_batches ? log->roll() : Status());
  return log;
}

Result<std::unique_ptr<Log>> Log::restart_at(Offset start) && {
  BECK_INVARIANT(!is_swapping_);
  retire();
  BECK_TRY(remove_log_files(file_system(), directory_, segments_.all()));
  return open(files_, directory_, {.start_offset = start}, config_);
}

Result<std::vector<record::Batch>> copied_batches(ByteView bytes, LeaderEpoch leader_epoch) {
  std::vector<record::Batch> batches;
  while (true) {
    BECK_ASSIGN(const auto batch, record::take_batch(bytes));
    // A leader that has been deposed since it planned the read may send its successor's batches.
    if (!batch || batch->leader_epoch() > leader_epoch) {
      return batches;
    }
    if (!batch->has_valid_crc()) {
      if (!batches.empty()) {
        return batches;
      }
      return failure(ErrorCode::corrupt_message, "the batch at offset {} is damaged",
                     batch->base_offset());
    }
    batches.push_back(*batch);
  }
}

} // namespace beck::storage
