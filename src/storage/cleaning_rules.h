#pragma once

#include "base/callback.h"
#include "storage/retention.h"

// What of a log can be compacted, and when. The broker and the offline tools share these rules.

namespace beck::storage {

/// The log is compacted up to `first_dirty`, and could be up to `end`, where a segment starts.
struct CleaningRange {
  /// What keeps `end` from being later.
  enum class Limit : uint8_t { active_segment, unstable_records, min_lag };

  Offset first_dirty;
  Offset end;
  Limit limit = Limit::active_segment;
  int64_t clean_bytes = 0;
  int64_t dirty_bytes = 0;
  /// By the dirty ratio, or by the maximum lag.
  bool is_due = false;

  double dirty_ratio() const {
    return static_cast<double>(dirty_bytes) /
           static_cast<double>(std::max<int64_t>(clean_bytes + dirty_bytes, 1));
  }
};

/// `segments` end with the active one. `first_dirty` is the cleaner's checkpoint, or the start
/// offset if that is later. Nothing from `stable_offset` on is compacted. `first_timestamp` gives
/// that of a segment's first batch, by index, and is called only if there is a maximum lag.
CleaningRange find_cleaning_range(std::span<const SegmentSummary> segments,
                                  const config::LogConfig& config, Offset first_dirty,
                                  Offset stable_offset, int64_t now_ms,
                                  const Callback<int64_t(size_t)>& first_timestamp);

} // namespace beck::storage
