#include "storage/retention.h"

#include <algorithm>

namespace beck::storage {

size_t count_expired(std::span<const SegmentSummary> segments, const config::LogConfig& config,
                     Offset start_offset, Offset high_watermark, int64_t now_ms) {
  int64_t kept_bytes = 0;
  for (const SegmentSummary& segment : segments) {
    kept_bytes += segment.size;
  }
  size_t count = 0;
  const auto end_of_next = [&] {
    return count + 1 < segments.size() ? segments[count + 1].base_offset
                                       : segments[count].next_offset;
  };
  // The start offset never passes the high watermark, and an empty log keeps its one segment.
  const auto expire_while = [&](const auto& is_due) {
    while (count < segments.size() && (count + 1 < segments.size() || segments[count].size > 0) &&
           end_of_next() <= high_watermark && is_due()) {
      kept_bytes -= segments[count++].size;
    }
  };

  expire_while([&] { return end_of_next() <= start_offset; });
  if (config.deletes && config.retention_bytes >= 0) {
    expire_while([&] { return kept_bytes - segments[count].size >= config.retention_bytes; });
  }
  if (config.deletes && config.retention_ms >= 0) {
    expire_while([&] {
      // A segment that compaction emptied goes with the next, lest readers there lose their place.
      const auto rest = segments.subspan(count);
      const auto filled = std::ranges::find_if(rest, &SegmentSummary::size);
      return filled == rest.end() || now_ms - filled->timestamp > config.retention_ms;
    });
  }
  return count;
}

} // namespace beck::storage
