#pragma once

#include "storage/segment.h"

namespace beck::storage {

/// Decides when a log's active segment is to be finished: by segment.bytes, segment.ms,
/// segment.jitter.ms and segment.index.bytes. It belongs to its Log.
class RollPolicy {
public:
  /// The jitter is fixed by `directory`, so that it differs between partitions.
  RollPolicy(const std::string& directory, int64_t now_ms)
      : activated_ms_(now_ms), jitter_seed_(std::hash<std::string>()(directory)) {}

  /// Whether `batch` is to start a new segment. It is asked before each append, and the first time
  /// it may read the segment's first batch.
  bool is_due(const Segment& active, const record::Batch& batch, const config::LogConfig& config,
              int64_t now_ms);
  void note_rolled(int64_t now_ms) { activated_ms_ = now_ms; }

private:
  /// The segment's age counts from its first batch's timestamp or, without one, its activation.
  std::optional<int64_t> first_timestamp_;
  int64_t activated_ms_;
  uint64_t jitter_seed_;
};

} // namespace beck::storage
