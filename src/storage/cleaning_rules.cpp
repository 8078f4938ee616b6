#include "storage/cleaning_rules.h"

namespace beck::storage {

CleaningRange find_cleaning_range(std::span<const SegmentSummary> segments,
                                  const config::LogConfig& config, Offset first_dirty,
                                  Offset stable_offset, int64_t now_ms,
                                  const Callback<int64_t(size_t)>& first_timestamp) {
  CleaningRange range{first_dirty, first_dirty};
  bool is_overdue = false;
  for (size_t i = 0; i + 1 < segments.size(); ++i) {
    const SegmentSummary& segment = segments[i];
    const Offset end = segments[i + 1].base_offset;
    if (end <= first_dirty) {
      range.clean_bytes += segment.size;
      continue;
    }
    if (end > stable_offset) {
      range.limit = CleaningRange::Limit::unstable_records;
      break;
    }
    if (config.min_compaction_lag_ms > 0 &&
        segment.timestamp > now_ms - config.min_compaction_lag_ms) {
      range.limit = CleaningRange::Limit::min_lag;
      break;
    }
    range.end = end;
    range.dirty_bytes += segment.size;
    if (config.max_compaction_lag_ms < now_ms && !is_overdue) {
      const int64_t timestamp = first_timestamp(i);
      is_overdue = timestamp > 0 && timestamp < now_ms - config.max_compaction_lag_ms;
    }
  }
  range.is_due = config.compacts && range.dirty_bytes > 0 &&
                 (is_overdue || range.dirty_ratio() > config.min_dirty_ratio);
  return range;
}

} // namespace beck::storage
