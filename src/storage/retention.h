#pragma once

#include "base/ids.h"
#include "config/log_config.h"

#include <span>

// Which segments retention deletes. The broker and the offline tools share this rule.

namespace beck::storage {

struct SegmentSummary {
  Offset base_offset;
  Offset next_offset;
  int64_t size = 0;
  /// Its greatest or, if no record has one, when the file was last written. Unused when empty.
  int64_t timestamp = -1;
};

/// How many of a log's `segments`, oldest first and with the active one, are due for deletion:
/// those wholly before the start offset, and then those over the limits of size and age.
size_t count_expired(std::span<const SegmentSummary> segments, const config::LogConfig& config,
                     Offset start_offset, Offset high_watermark, int64_t now_ms);

} // namespace beck::storage
