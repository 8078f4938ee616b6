#include "storage/log.h"

#include "base/clock.h"
#include "base/logging.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "storage/saved_bytes.h"

// Writing a log. See also the other log_*.cpp.

namespace beck::storage {
namespace {

constexpr size_t max_tail_batches = 32;
/// How far before the end a producer's batches from before a restart are looked for.
constexpr int64_t recall_bytes = 16 * mebibyte;

} // namespace

Log::Log(FileCache& files, std::string directory, Config config)
    : files_(files), directory_(std::move(directory)), config_(std::move(config)),
      activated_ms_(wall_clock_ms()), jitter_seed_(std::hash<std::string>()(directory_)) {}

Result<std::unique_ptr<Log>> Log::create(FileCache& files, std::string directory, Uuid topic_id,
                                         LeaderEpoch epoch, Config config) {
  std::unique_ptr<Log> log(new Log(files, std::move(directory), std::move(config)));
  // Nothing is synced until there are records to lose: the metadata log can recreate all this.
  BECK_TRY(files.file_system().make_directory(log->directory_));
  BECK_TRY(write_topic_id(files.file_system(), log->directory_, topic_id));
  BECK_TRY(log->segments_.emplace_back(files, log->directory_, Offset(0)).create());
  log->begin_epoch(epoch);
  BECK_TRY(log->store_epochs());
  log->unsynced_files_.clear();
  log->has_recalled_batches_ = true;
  return log;
}

Offset Log::recovery_point() const {
  // A flush leaves the active segment's indexes unsynced. Pointing inside the segment keeps it
  // among those to recover even if it is finished right at the flushed offset.
  const bool has_unsynced_index =
      was_written_ && !is_closed_ && flushed_offset_ > flushed_sealed_end_;
  return has_unsynced_index ? flushed_offset_ - 1 : flushed_offset_;
}

int64_t Log::size_bytes() const {
  int64_t size = 0;
  for (const Segment& segment : segments_) {
    size += segment.size();
  }
  return size;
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

Status Log::write_at_end(const record::Batch& batch, int64_t now_ms) {
  mark_written();
  BECK_TRY(save_torn_tail());
  // Until the segment is finished recovery finds its epochs in it, so a full disk may put this off.
  static_cast<void>(store_epochs());
  if (needs_roll(batch, now_ms)) {
    BECK_TRY(roll());
    activated_ms_ = now_ms;
  }

  Segment& active = segments_.back();
  const OffsetIndexEntry start{end_offset(), static_cast<int32_t>(active.size())};
  BECK_TRY(active.append(batch, config_->index_interval_bytes));
  if (batch.is_control()) {
    note_marker(batch);
  }
  producers_.apply(batch);
  unflushed_bytes_ += batch.size();
  if (tail_.size() == max_tail_batches) {
    tail_.erase(tail_.begin(), tail_.begin() + max_tail_batches / 2);
  }
  tail_.push_back(start);
  return {};
}

void Log::mark_written() {
  if (!std::exchange(was_written_, true)) {
    // These may never have been synced, by this run or an earlier one.
    unsynced_files_.insert(fmt::format("{}/{}", directory_, partition_metadata_name));
    unsynced_files_.insert(fmt::format("{}/{}", directory_, leader_epochs_name));
    has_unsynced_names_ = true;
  }
}

Result<std::optional<Appended>> Log::check_producer(const record::Batch& batch) {
  auto verdict = producers_.check(batch);
  // A snapshot holds one batch of each producer, which may retry five after a restart.
  if (verdict.code() == ErrorCode::out_of_order_sequence_number && !has_recalled_batches_) {
    BECK_TRY(visit_recent_headers([this](const record::Batch& past) { producers_.recall(past); }));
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
  BECK_TRY(producers_.is_behind(batch) ? visit_recent_headers(compare) : Status());
  return place;
}

Status Log::visit_recent_headers(const Callback<void(const record::Batch&)>& visit) {
  int64_t wanted = recall_bytes;
  for (auto segment = segments_.rbegin(); segment != segments_.rend() && wanted > 0; ++segment) {
    BECK_ASSIGN(const Offset start, segment->offset_before_end(wanted));
    BECK_TRY(segment->visit_headers(start, [&](const record::Batch& batch) { visit(batch); }));
    wanted -= segment->size();
  }
  return {};
}

bool Log::needs_roll(const record::Batch& batch, int64_t now_ms) {
  const Segment& active = segments_.back();
  if (active.size() == 0) {
    first_timestamp_ = batch.max_timestamp();
    return false;
  }
  if (!first_timestamp_) {
    const auto stored = active.first_timestamp();
    first_timestamp_ = stored ? *stored : no_timestamp;
  }
  const int64_t age_ms =
      *first_timestamp_ >= 0 ? batch.max_timestamp() - *first_timestamp_ : now_ms - activated_ms_;
  const int64_t max_jitter_ms = std::min(config_->segment_jitter_ms, config_->segment_ms);
  const auto jitter_ms = static_cast<int64_t>(max_jitter_ms > 0 ? jitter_seed_ % max_jitter_ms : 0);
  const bool is_due = active.size() + batch.size() > config_->segment_bytes ||
                      age_ms > config_->segment_ms - jitter_ms ||
                      active.has_full_index(config_->segment_index_bytes) ||
                      batch.last_offset() - active.base_offset() > INT32_MAX;
  if (is_due) {
    first_timestamp_ = batch.max_timestamp();
  }
  return is_due;
}

Status Log::roll() {
  if (segments_.back().base_offset() == end_offset()) {
    return {};
  }
  mark_written();
  BECK_TRY(seal_active_segment());
  return start_segment(end_offset());
}

Status Log::start_segment(Offset base_offset) {
  Segment next(files_, directory_, base_offset);
  BECK_TRY(next.create());
  unsynced_segments_.push_back(segments_.back().log_file());
  segments_.push_back(std::move(next));
  tail_.clear();
  unstored_aborted_ = 0;
  has_torn_tail_ = false;
  has_unsynced_names_ = has_unflushed_segments_ = true;
  return {};
}

Status Log::save_torn_tail() {
  if (!has_torn_tail_) {
    return {};
  }
  Segment& torn = segments_.back();
  const std::string path = torn.log_file()->path();
  BECK_ASSIGN(const std::string copy, save_tail(file_system(), path, torn.size()));
  log_warning("cutting {} at byte {}, offset {}, after an incomplete write; the rest is kept in {}",
              path, torn.size(), torn.next_offset(), copy);
  BECK_ASSIGN(const auto file, torn.log_file()->open());
  BECK_TRY(file->truncate(torn.size()));
  // Or a power cut could bring back what is cut, behind whatever is written next.
  BECK_TRY(file->sync());
  has_torn_tail_ = false;
  return {};
}

Status Log::seal_active_segment() {
  BECK_TRY(save_torn_tail());
  BECK_TRY(store_epochs());
  BECK_TRY(store_aborted());
  BECK_TRY(segments_.back().seal());
  for (const CachedFile* file : segments_.back().files()) {
    unsynced_files_.insert(file->path());
  }
  if (snapshot_offset_ != end_offset()) {
    BECK_TRY(write_file(offset_file_path(directory_, end_offset(), snapshot_suffix),
                        encode_producer_snapshot(producers_.snapshot())));
    snapshot_offset_ = end_offset();
  }
  return {};
}

Status Log::store_epochs() {
  if (has_unstored_epochs_) {
    BECK_TRY(write_file(fmt::format("{}/{}", directory_, leader_epochs_name), epochs_.format()));
    has_unstored_epochs_ = false;
  }
  return {};
}

Status Log::write_file(const std::string& path, ByteView contents) {
  BECK_TRY(file_system().replace_file(path, contents, Durability::cached));
  unsynced_files_.insert(path);
  has_unsynced_names_ = true;
  return {};
}

Flush Log::plan_flush(bool includes_active) {
  const Segment& active = segments_.back();
  const bool syncs_active = includes_active && flushed_offset_ < end_offset();
  if (syncs_active && !unsynced_files_.empty()) {
    unsynced_files_.erase(active.log_file()->path());
  }
  has_unflushed_segments_ = false;
  return {.file_system = &file_system(),
          .directory = directory_,
          .end = includes_active ? end_offset() : active.base_offset(),
          .sealed_end = active.base_offset(),
          .active = syncs_active ? active.log_file() : nullptr,
          .active_bytes = active.size(),
          .new_bytes = std::exchange(unflushed_bytes_, 0),
          .files = std::exchange(unsynced_files_, {}),
          .finished = std::exchange(unsynced_segments_, {}),
          .syncs_names = std::exchange(has_unsynced_names_, false)};
}

void Log::finish_flush(const Flush& flush) {
  flushed_offset_ = std::max(flushed_offset_, flush.end);
  flushed_sealed_end_ = std::max(flushed_sealed_end_, flush.sealed_end);
}

Status Log::flush() {
  const Flush flush = plan_flush(true);
  BECK_TRY(flush.run());
  finish_flush(flush);
  return {};
}

Result<Flush> Log::plan_close() {
  if (!was_written_) {
    return Flush{.file_system = &file_system(), .directory = directory_, .end = end_offset()};
  }
  if (const Status sealed = seal_active_segment(); !sealed) {
    BECK_TRY(unless_disk_full(sealed));
    return plan_flush(true);
  }
  is_closed_ = true;
  return plan_flush(true);
}

void Log::retire() {
  for (const Segment& segment : segments_) {
    segment.retire();
  }
}

} // namespace beck::storage
