#pragma once

#include "storage/planned_read.h"

namespace beck::storage {

/// The segments of one log, oldest first. The last is the active segment, and once the log is open
/// there always is one. This finds the segment for an offset or a time, and appends to the active
/// one. It belongs to its Log, which decides when to roll and what to fsync.
class LogSegments {
public:
  /// A view lasts until a segment is added or removed.
  std::span<Segment> all() { return segments_; }
  std::span<const Segment> all() const { return segments_; }
  Segment& active() { return segments_.back(); }
  const Segment& active() const { return segments_.back(); }
  Offset base_offset() const { return segments_.front().base_offset(); }
  Offset end_offset() const { return segments_.back().next_offset(); }
  int64_t size_bytes() const;
  int64_t max_timestamp() const;

  /// Makes it the active segment. It touches no file.
  Segment& add(Segment segment);
  /// For recovery, which has removed its files.
  void drop_active() { segments_.pop_back(); }
  /// After a failure the segments are as they were.
  Status append(const record::Batch& batch, int64_t index_interval_bytes);

  /// Whether the active segment's file ends in an incomplete write that is yet to be cut.
  bool has_torn_tail() const { return has_torn_tail_; }
  void mark_torn_tail() { has_torn_tail_ = true; }
  /// Saves such a tail beside the directory, and then cuts it, durably.
  Status cut_torn_tail(FileSystem& file_system);

  PlannedRead plan_read(Offset offset, const ReadLimits& limits) const;
  /// Snapshots of those that may hold a record from `start` on with this timestamp or a later one.
  /// Compaction has not been beyond `first_dirty`.
  std::vector<Segment> reaching(int64_t timestamp, Offset start, Offset first_dirty) const;
  /// Shows the headers of the batches in the last 16 MiB, the newest segment's first.
  Status visit_recent_headers(const BatchVisitor& visit) const;

  // These retire the segments that they take out, and touch no file.

  /// Gives the base offsets of the oldest `count`.
  std::vector<Offset> drop_oldest(size_t count);
  /// Puts `cleaned` in the place of `count` from its base offset on, which do not include the
  /// active one. Gives the base offset of the next.
  Offset replace(const Segment& cleaned, size_t count);
  /// Makes reads that are still planned fail.
  void retire() const;

private:
  std::vector<Segment> segments_;
  /// Where the active segment's last few batches start, so that a reader at the tail needs no
  /// index.
  std::vector<OffsetIndexEntry> tail_;
  bool has_torn_tail_ = false;
};

} // namespace beck::storage
