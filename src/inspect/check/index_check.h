#pragma once

#include "inspect/check/segment_check.h"
#include "inspect/index_file.h"

namespace beck::inspect {

/// Compares a segment's ".index" and ".timeindex" with its batches as they go by. How dense an
/// index is, is up to the broker. Entries in the forms of Kafka before 4.0 pass too.
class IndexCheck {
public:
  explicit IndexCheck(const SegmentFile& segment);

  std::span<const storage::OffsetIndexEntry> offset_entries() const { return offsets_.entries; }

  /// `max_timestamp` is the greatest of the batches before this one.
  void take(int64_t position, const record::Batch& batch, int64_t max_timestamp);
  /// Gives the segment its index findings, at most one for each file.
  void finish(SegmentCheck& segment);

private:
  template <class Entry> struct Index : IndexFile<Entry> {
    std::string path;
    Status status;
    /// The entries before it agree with the log.
    size_t matched = 0;
    bool has_failed = false;

    const Entry* next() const {
      return has_failed || matched == this->entries.size() ? nullptr : &this->entries[matched];
    }
  };

  template <class Entry> static Index<Entry> load(std::string path);
  template <class Entry>
  static std::optional<Finding> judge(const Index<Entry>& index, const SegmentCheck& segment);

  Index<storage::OffsetIndexEntry> offsets_;
  Index<storage::TimeIndexEntry> times_;
  /// The next offset entry's position has been seen, and its offset not yet.
  bool awaits_offset_ = false;
};

} // namespace beck::inspect
