#pragma once

#include "base/callback.h"
#include "record/batch.h"
#include "storage/retention.h"
#include "storage/sparse_index.h"

#include <array>

namespace beck::storage {

/// Whole batches of one segment.
struct Slice {
  FileRange range;
  /// Whether the reader would have got more but for its byte limit or the segment's end.
  bool has_more = false;
};

struct ReadLimits {
  /// Only batches below this offset are read.
  Offset end;
  int64_t max_bytes = 0;
  /// Gives the first batch even if it is over `max_bytes`, so that a reader is never stuck.
  bool at_least_one = true;
};

struct TimedOffset {
  int64_t timestamp = -1;
  Offset offset;
  LeaderEpoch epoch;
};

using BatchVisitor = Callback<void(const record::Batch&)>;

/// A ".log" file and its two indexes.
///
/// A copy is a snapshot: another thread may call its const methods while the original grows.
class Segment {
public:
  /// Touches no file. Next comes create(), load() or rebuild(). `stage` is added to each name.
  Segment(FileCache& files, const std::string& directory, Offset base_offset,
          std::string_view stage = "");

  Offset base_offset() const { return base_offset_; }
  /// After its last batch, or the base offset if it has none.
  Offset next_offset() const { return next_offset_; }
  int64_t size() const { return size_; }
  int64_t max_timestamp() const { return newest_.timestamp; }
  const std::shared_ptr<CachedFile>& log_file() const { return log_; }
  std::array<CachedFile*, 3> files() const {
    return {log_.get(), &offsets_.file(), &times_.file()};
  }
  bool has_full_index(int64_t max_index_bytes) const;
  /// Of the larger index.
  int64_t index_bytes() const;
  /// The greatest timestamp or, if no record has one, when the file was last written.
  int64_t retention_timestamp() const;

  Status create();
  /// Takes the files on trust after a look at their ends. False if they need a rebuild().
  Result<bool> load();
  /// Checks each batch and indexes it afresh, up to the first that is damaged or out of order.
  /// Returns how many bytes of the file follow the good ones; seal() cuts those.
  Result<int64_t> rebuild(int64_t index_interval_bytes, const BatchVisitor& on_batch);

  /// After a failure the segment is as it was.
  Status append(const record::Batch& batch, int64_t index_interval_bytes);
  /// Makes the three files complete and exact, though not yet synced. Appends may follow.
  Status seal();
  /// Sets disk space aside for the next `bytes` of appends. One that fails gives it back.
  void reserve(int64_t bytes);
  /// Makes reads of this and its copies fail from now on.
  void retire() const;

  /// From the batch that holds `offset`, or the next one.
  Result<Slice> read(Offset offset, const ReadLimits& limits, Wait wait) const;
  /// The first record at or after `from` whose timestamp is `timestamp` or later.
  Result<std::optional<TimedOffset>> find_time(int64_t timestamp, Offset from) const;
  /// The greatest timestamp in the first batch.
  Result<int64_t> first_timestamp() const;
  /// Shows the headers of the batches from the one that holds `offset`.
  Status visit_headers(Offset offset, const BatchVisitor& on_batch) const;
  /// Shows the same batches whole, those that start before `end`, and fails at a damaged one.
  Status visit_batches(Offset offset, Offset end,
                       const Callback<Status(const record::Batch&)>& on_batch) const;
  /// Where the batch that holds `offset` starts, or the next one.
  Result<int64_t> position_of(Offset offset) const;
  /// An offset that is at least `bytes` before the end, or the base offset.
  Result<Offset> offset_before_end(int64_t bytes) const;

private:
  struct Location {
    int64_t position = 0;
    int64_t size = 0;
  };

  void track(const record::Batch& batch);
  void index(const record::Batch& batch, int64_t index_interval_bytes);
  void index_newest_timestamp();
  Result<int64_t> position_before(Offset offset, Wait wait) const;
  /// The first batch that ends at or after `offset`; if none, the segment's end and no size.
  Result<Location> locate(const File& file, Offset offset, Wait wait) const;
  /// The last boundary between batches in (start, limit], or `start`.
  Result<int64_t> last_boundary(const File& file, int64_t start, int64_t limit, Wait wait) const;

  FileSystem* file_system_;
  Offset base_offset_;
  std::shared_ptr<CachedFile> log_;
  SparseIndex<OffsetIndexEntry> offsets_;
  SparseIndex<TimeIndexEntry> times_;
  Offset next_offset_;
  int64_t size_ = 0;
  int64_t unindexed_bytes_ = 0;
  TimeIndexEntry newest_;
  /// The file may be longer than size_.
  bool has_stray_tail_ = false;
};

std::vector<SegmentSummary> summarise(std::span<const Segment> segments);

/// CORRUPT_MESSAGE for damage at `position` of a segment's file, naming the command that repairs
/// it.
Error damage_in(const std::string& segment_path, int64_t position);

} // namespace beck::storage
