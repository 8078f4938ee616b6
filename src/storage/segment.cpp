#include "storage/segment.h"

#include "storage/batch_scanner.h"
#include "storage/file_names.h"

// Opening and writing a segment. Reading one is in segment_search.cpp.

namespace beck::storage {
namespace {

std::shared_ptr<CachedFile> file_of(FileCache& files, const std::string& directory, Offset offset,
                                    std::string_view suffix, std::string_view stage) {
  return std::make_shared<CachedFile>(files, offset_file_path(directory, offset, suffix) += stage);
}

/// The scanner's next batch, where damage is only the end of the good ones.
Result<std::optional<record::Batch>> next_undamaged(BatchScanner& scanner) {
  auto batch = scanner.next();
  if (batch.code() == ErrorCode::corrupt_message) {
    return std::nullopt;
  }
  return batch;
}

} // namespace

Segment::Segment(FileCache& files, const std::string& directory, Offset base_offset,
                 std::string_view stage)
    : file_system_(&files.file_system()), base_offset_(base_offset),
      log_(file_of(files, directory, base_offset, log_suffix, stage)),
      offsets_(file_of(files, directory, base_offset, offset_index_suffix, stage), base_offset),
      times_(file_of(files, directory, base_offset, time_index_suffix, stage), base_offset),
      next_offset_(base_offset) {}

bool Segment::has_full_index(int64_t max_index_bytes) const {
  // The time index keeps one place for the entry that seal() adds.
  return offsets_.count() >= max_index_bytes / int64_t{OffsetIndexEntry::size} ||
         times_.count() >= max_index_bytes / int64_t{TimeIndexEntry::size} - 1;
}

int64_t Segment::index_bytes() const {
  return std::max(offsets_.count() * int64_t{OffsetIndexEntry::size},
                  times_.count() * int64_t{TimeIndexEntry::size});
}

int64_t Segment::retention_timestamp() const {
  if (max_timestamp() >= 0 || size_ == 0) {
    return max_timestamp();
  }
  const auto status = file_system_->status(log_->path());
  return status ? status->modified_ms : INT64_MAX;
}

std::vector<SegmentSummary> summarise(std::span<const Segment> segments) {
  std::vector<SegmentSummary> summaries;
  summaries.reserve(segments.size());
  for (const Segment& each : segments) {
    summaries.push_back(
        {each.base_offset(), each.next_offset(), each.size(), each.retention_timestamp()});
  }
  return summaries;
}

Status Segment::create() {
  // The log comes last: should this fail half way, indexes without one are only litter.
  BECK_TRY(offsets_.reset(*file_system_));
  BECK_TRY(times_.reset(*file_system_));
  BECK_TRY(file_system_->open(log_->path(), OpenMode::replace));
  return {};
}

Result<bool> Segment::load() {
  BECK_ASSIGN(const FileStatus status, file_system_->status(log_->path()));
  BECK_ASSIGN(const bool has_offsets, offsets_.load(*file_system_));
  BECK_ASSIGN(const bool has_times, times_.load(*file_system_));
  const auto& entry = offsets_.last();
  if (!has_offsets || !has_times ||
      (entry && (entry->position < 0 || entry->position >= status.size))) {
    return false;
  }
  if (status.size == 0) {
    return !times_.last();
  }
  size_ = entry ? entry->position : 0;
  newest_ = times_.last().value_or(TimeIndexEntry());
  const TimeIndexEntry indexed_newest = newest_;
  BECK_ASSIGN(const auto file, file_system_->open(log_->path(), OpenMode::read));
  BatchScanner scanner(*file, size_, status.size, BatchScanner::Extent::headers);
  while (true) {
    BECK_ASSIGN(const auto batch, next_undamaged(scanner));
    if (!batch || batch->base_offset() < next_offset_) {
      break;
    }
    track(*batch);
  }
  // A sealed segment's time index ends with its greatest timestamp.
  return size_ == status.size && (!entry || entry->offset < next_offset_) &&
         newest_.timestamp == indexed_newest.timestamp && newest_.offset < next_offset_;
}

Result<int64_t> Segment::rebuild(int64_t index_interval_bytes, const BatchVisitor& on_batch) {
  BECK_TRY(offsets_.reset(*file_system_));
  BECK_TRY(times_.reset(*file_system_));
  next_offset_ = base_offset_;
  size_ = unindexed_bytes_ = 0;
  newest_ = {};
  BECK_ASSIGN(const auto file, file_system_->open(log_->path(), OpenMode::read));
  BECK_ASSIGN(const int64_t file_size, file->size());
  BatchScanner scanner(*file, 0, std::min<int64_t>(file_size, INT32_MAX),
                       BatchScanner::Extent::whole_batches);
  while (true) {
    BECK_ASSIGN(const auto batch, next_undamaged(scanner));
    if (!batch || !batch->has_valid_crc() || batch->base_offset() < next_offset_ ||
        batch->last_offset() < batch->base_offset() ||
        batch->last_offset() - base_offset_ > INT32_MAX) {
      break;
    }
    index(*batch, index_interval_bytes);
    on_batch(*batch);
  }
  has_stray_tail_ = size_ < file_size;
  return file_size - size_;
}

Status Segment::append(const record::Batch& batch, int64_t index_interval_bytes) {
  BECK_ASSIGN(const auto file, log_->open());
  if (Status written = file->write_at(size_, batch.bytes()); !written) {
    has_stray_tail_ = !file->truncate(size_);
    return written;
  }
  index(batch, index_interval_bytes);
  return {};
}

Status Segment::seal() {
  if (has_stray_tail_) {
    BECK_ASSIGN(const auto file, log_->open());
    BECK_TRY(file->truncate(size_));
    has_stray_tail_ = false;
  }
  index_newest_timestamp();
  BECK_TRY(offsets_.store());
  return times_.store();
}

void Segment::reserve(int64_t bytes) {
  if (const auto file = log_->open()) {
    (*file)->reserve(size_ + bytes);
  }
}

void Segment::retire() const {
  for (CachedFile* file : files()) {
    file->retire();
  }
}

Error damage_in(const std::string& segment_path, int64_t position) {
  return failure(ErrorCode::corrupt_message,
                 "{} is damaged at byte {}; stop the broker and run 'beck repair {}'", segment_path,
                 position, parent_of(parent_of(segment_path)));
}

void Segment::track(const record::Batch& batch) {
  if (batch.max_timestamp() > newest_.timestamp) {
    newest_ = {batch.max_timestamp(), batch.last_offset()};
  }
  next_offset_ = batch.next_offset();
  size_ += batch.size();
  unindexed_bytes_ += batch.size();
}

void Segment::index(const record::Batch& batch, int64_t index_interval_bytes) {
  const bool is_due = unindexed_bytes_ > index_interval_bytes;
  if (is_due) {
    offsets_.append({batch.last_offset(), static_cast<int32_t>(size_)});
    unindexed_bytes_ = 0;
  }
  track(batch);
  if (is_due) {
    index_newest_timestamp();
  }
}

void Segment::index_newest_timestamp() {
  if (newest_.timestamp > times_.last().value_or(TimeIndexEntry()).timestamp) {
    times_.append(newest_);
  }
}

} // namespace beck::storage
