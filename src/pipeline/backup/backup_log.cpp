#include "pipeline/backup/backup_log.h"

#include "base/clock.h"
#include "inspect/segment_list.h"
#include "pipeline/backup/backup_directory.h"
#include "record/batch_builder.h"
#include "storage/batch_scanner.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "storage/producer_snapshot.h"

namespace beck::pipeline {
namespace {

constexpr size_t open_backup_files = 512;
/// A last segment below this size is written anew with the new records, so that frequent runs do
/// not leave a segment each.
constexpr int64_t smallest_linked_segment = 256 * kibibyte;

} // namespace

BackupFiles::BackupFiles()
    : cache(local_file_system(), open_backup_files),
      config(std::make_shared<config::LogConfig>(
          config::LogConfig::resolve({}, {{"segment.ms", fmt::to_string(INT64_MAX)}}))) {}

Status BackupLog::open() {
  if (!log_) {
    BECK_TRY(local_file_system().make_directory(directory_));
    BECK_ASSIGN(
        log_, storage::Log::open(files_.cache, directory_, {.start_offset = end_}, files_.config));
  }
  return {};
}

Status BackupLog::carry_over(const std::string& last_directory, Offset end, LastSegment last) {
  FileSystem& files = local_file_system();
  last_directory_ = last_directory;
  BECK_ASSIGN(const auto text,
              files.read_file(fmt::format("{}/{}", last_directory, storage::leader_epochs_name)));
  BECK_ASSIGN(epochs_, storage::LeaderEpochs::parse(text));
  epochs_.truncate_after(end - 1);
  BECK_ASSIGN(inspect::SegmentList list, inspect::SegmentList::read(last_directory));
  std::erase_if(list.segments, [&](const auto& segment) { return segment.base_offset >= end; });
  for (const inspect::SegmentFile& segment : list.segments) {
    BECK_ASSIGN(const FileStatus status, files.status(segment.log_path()));
    if (&segment == &list.segments.back() &&
        (last == LastSegment::copied ||
         (last == LastSegment::copied_if_small && status.size < smallest_linked_segment))) {
      end_ = segment.base_offset;
      return copy_segment(segment.log_path(), end);
    }
    for (const auto suffix :
         {storage::log_suffix, storage::offset_index_suffix, storage::time_index_suffix}) {
      kept_files_.emplace_back(file_name_of(segment.path(suffix)));
    }
  }
  end_ = end;
  return {};
}

Status BackupLog::copy_segment(const std::string& path, Offset end) {
  BECK_ASSIGN(const auto file, local_file_system().open(path, OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  storage::BatchScanner scanner(*file, 0, size, storage::BatchScanner::Extent::whole_batches);
  for (;;) {
    BECK_ASSIGN(const auto batch, scanner.next());
    if (!batch || batch->next_offset() > end) {
      return fill_to(end);
    }
    if (!batch->has_valid_crc() || batch->base_offset() != end_) {
      return failure("{} is damaged at offset {}; see 'beck verify'", path, end_);
    }
    BECK_TRY(open());
    BECK_TRY(log_->append_copy(*batch, wall_clock_ms()));
    end_ = batch->next_offset();
  }
}

Status BackupLog::fill_to(Offset end) {
  while (end_ < end) {
    const Offset last = std::min(end - 1, end_ + (INT32_MAX - 1));
    const Bytes filler = record::empty_batch(end_, last, last_epoch(), no_timestamp);
    BECK_TRY(open());
    BECK_TRY(log_->append_copy(record::Batch(filler), wall_clock_ms()));
    epochs_.begin(last_epoch(), end_);
    end_ = last + 1;
  }
  return {};
}

Status BackupLog::write(MutableBytes batch, Offset base_offset, LeaderEpoch epoch) {
  BECK_TRY(fill_to(base_offset));
  BECK_TRY(open());
  epochs_.begin(std::max(epoch, last_epoch()), base_offset);
  record::set_offset_and_epoch(batch, base_offset, last_epoch());
  BECK_TRY(log_->append_copy(record::Batch(view_of(batch)), wall_clock_ms()));
  end_ = log_->end_offset();
  return {};
}

Result<int64_t> BackupLog::append(const client::FetchedBatch& fetched) {
  if (!fetched.is_whole()) {
    return append_records(fetched);
  }
  Buffer& copy = files_.batch;
  copy.clear();
  copy.append(fetched.batch.bytes());
  if (fetched.batch.producer_id().is_set()) {
    record::clear_producer(copy.bytes());
    record::seal_batch(copy.bytes());
  }
  BECK_TRY(write(copy.bytes(), fetched.batch.base_offset(), fetched.batch.leader_epoch()));
  return fetched.batch.record_count();
}

// For the old formats, and for a batch that the log start offset cuts through.
Result<int64_t> BackupLog::append_records(const client::FetchedBatch& fetched) {
  record::BatchBuilder builder;
  Offset first;
  int64_t count = 0;
  const auto write_run = [&]() -> Status {
    if (builder.record_count() == 0) {
      return {};
    }
    Buffer batch = std::exchange(builder, record::BatchBuilder())
                       .finish({.compression = fetched.batch.compression()});
    return write(batch.bytes(), first, fetched.batch.leader_epoch());
  };
  BECK_TRY(fetched.visit_records(files_.records, [&](const record::Record& record) -> Result<bool> {
    if (record.offset != first + builder.record_count()) {
      BECK_TRY(write_run());
      first = record.offset;
    }
    builder.append({record.timestamp, record.key, record.value, record.headers()});
    ++count;
    return true;
  }));
  BECK_TRY(write_run());
  return count;
}

Status BackupLog::append(Buffer batch, LeaderEpoch epoch) {
  return write(batch.bytes(), end_, epoch);
}

Status BackupLog::close_at(Offset end) {
  FileSystem& files = local_file_system();
  BECK_TRY(fill_to(end));
  BECK_TRY(kept_files_.empty() ? open() : files.make_directory(directory_));
  if (log_) {
    BECK_TRY(log_->plan_close());
    if (!log_->is_closed()) {
      return failure("cannot complete {}: the disk is full", directory_);
    }
    log_.reset();
  }
  for (const std::string& name : kept_files_) {
    BECK_TRY(link_file(last_directory_ + '/' + name, directory_ + '/' + name));
  }
  BECK_TRY(storage::write_topic_id(files, directory_, topic_id_));
  // Without a snapshot a broker would read the whole log to learn that it has no producers.
  const std::string snapshot =
      storage::offset_file_path(directory_, end_, storage::snapshot_suffix);
  if (end_ > start_ && !files.exists(snapshot)) {
    BECK_TRY(
        files.replace_file(snapshot, storage::encode_producer_snapshot({}), Durability::cached));
  }
  return files.replace_file(fmt::format("{}/{}", directory_, storage::leader_epochs_name),
                            epochs_.format(), Durability::cached);
}

} // namespace beck::pipeline
