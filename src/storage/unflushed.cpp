#include "storage/unflushed.h"

#include "storage/file_names.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::storage {

Offset Unflushed::recovery_point() const {
  // A flush leaves the active segment's indexes unsynced. Pointing inside the segment keeps it
  // among those to recover even if it is finished right at the flushed offset.
  const bool has_unsynced_index = !is_closed() && flushed_offset_ > flushed_sealed_end_;
  return has_unsynced_index ? flushed_offset_ - 1 : flushed_offset_;
}

void Unflushed::note_first_write(const std::string& directory) {
  was_written_ = true;
  // These may never have been synced, by this run or an earlier one.
  add_file(fmt::format("{}/{}", directory, partition_metadata_name), true);
  add_file(fmt::format("{}/{}", directory, leader_epochs_name), true);
}

void Unflushed::add_file(const std::string& path, bool is_new) {
  files_.insert(path);
  has_new_names_ |= is_new;
}

void Unflushed::add_files_of(const Segment& segment) {
  for (const CachedFile* file : segment.files()) {
    files_.insert(file->path());
  }
}

void Unflushed::add_finished(const Segment& segment) {
  finished_.push_back(segment.log_file());
  has_new_names_ = has_finished_segments_ = true;
}

Status Unflushed::write_file(FileSystem& file_system, const std::string& path, ByteView contents) {
  BECK_TRY(file_system.replace_file(path, contents, Durability::cached));
  add_file(path, true);
  return {};
}

void Unflushed::add_recovered(const Segment& segment, bool is_active) {
  add_files_of(segment);
  has_finished_segments_ |= !is_active;
}

void Unflushed::finish_recovery(Offset recovery_point, const Segment& active) {
  const Offset end = active.next_offset();
  flushed_offset_ = was_written_ ? std::min(recovery_point, end) : end;
  if (!has_finished_segments_) {
    flushed_sealed_end_ = active.base_offset();
  }
}

Flush Unflushed::plan_flush(FileSystem& file_system, const std::string& directory,
                            const Segment& active, bool includes_active) {
  const bool syncs_active = includes_active && flushed_offset_ < active.next_offset();
  if (syncs_active && !files_.empty()) {
    files_.erase(active.log_file()->path());
  }
  has_finished_segments_ = false;
  return {.file_system = &file_system,
          .directory = directory,
          .end = includes_active ? active.next_offset() : active.base_offset(),
          .sealed_end = active.base_offset(),
          .active = syncs_active ? active.log_file() : nullptr,
          .active_bytes = active.size(),
          .new_bytes = std::exchange(bytes_, 0),
          .files = std::exchange(files_, {}),
          .finished = std::exchange(finished_, {}),
          .syncs_names = std::exchange(has_new_names_, false)};
}

void Unflushed::finish_flush(const Flush& flush) {
  flushed_offset_ = std::max(flushed_offset_, flush.end);
  flushed_sealed_end_ = std::max(flushed_sealed_end_, flush.sealed_end);
}

} // namespace beck::storage
