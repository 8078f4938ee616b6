#pragma once

#include "storage/flush.h"
#include "storage/segment.h"

namespace beck::storage {

/// What one log has written and not yet fsynced, and so how far the log would survive a power cut.
/// The log tells it of every write, and it turns those into the next Flush. It does no fsync
/// itself. It belongs to its Log.
class Unflushed {
public:
  /// The records before this offset are durable.
  Offset flushed_offset() const { return flushed_offset_; }
  /// The segments before this offset are durable with their indexes.
  Offset flushed_sealed_end() const { return flushed_sealed_end_; }
  /// For the checkpoint: after a crash, the segments from the one that holds it are recovered.
  Offset recovery_point() const;
  /// Whether a segment has been finished since the last flush was planned.
  bool has_finished_segments() const { return has_finished_segments_; }
  /// Since the log was created or cleanly opened.
  bool was_written() const { return was_written_; }
  /// Whether the files are complete, so that once flushed they need no recovery.
  bool is_closed() const { return is_closed_ || !was_written_; }

  /// Comes before any change to the log in `directory`.
  void mark_written(const std::string& directory) {
    if (!was_written_) {
      note_first_write(directory);
    }
  }
  void mark_closed() { is_closed_ = true; }

  /// For an append to the active segment.
  void add_bytes(int64_t count) { bytes_ += count; }
  /// With `is_new` the directory is fsynced too.
  void add_file(const std::string& path, bool is_new);
  void add_files_of(const Segment& segment);
  /// For the active segment, when the next has been created.
  void add_finished(const Segment& segment);
  /// Replaces a small file in the page cache, and adds it.
  Status write_file(FileSystem& file_system, const std::string& path, ByteView contents);
  /// For a new log, whose files need no fsync until there are records to lose.
  void forget_files() { files_.clear(); }

  /// For a segment whose indexes recovery has rebuilt.
  void add_recovered(const Segment& segment, bool is_active);
  /// At the end of recovery, with the recovery point that it began from.
  void finish_recovery(Offset recovery_point, const Segment& active);

  /// Moves what is unflushed into a Flush. Without `includes_active` the active segment stays.
  Flush plan_flush(FileSystem& file_system, const std::string& directory, const Segment& active,
                   bool includes_active);
  /// Once that has run without a failure.
  void finish_flush(const Flush& flush);

private:
  void note_first_write(const std::string& directory);

  Offset flushed_offset_{0};
  Offset flushed_sealed_end_{0};
  std::set<std::string> files_;
  std::vector<std::shared_ptr<CachedFile>> finished_;
  int64_t bytes_ = 0;
  bool has_new_names_ = false;
  bool has_finished_segments_ = false;
  bool was_written_ = false;
  bool is_closed_ = false;
};

} // namespace beck::storage
