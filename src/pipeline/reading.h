#pragma once

#include <cstdint>
#include <optional>

namespace beck::pipeline {

/// When a job that reads records ends, besides at a failure, a signal or its source's end.
struct StopConditions {
  /// In a share group each delivery counts.
  int64_t max_records = INT64_MAX;
  /// Ends the job when it has had nothing to do for this long.
  std::optional<int64_t> idle_timeout_ms;
};

/// How a job that reads records has ended, if it has not failed.
struct ReadSummary {
  int64_t records = 0;
  /// Its reader went away, or a signal came while that was not reading.
  bool is_output_lost = false;
  /// The signal that stopped it, or 0.
  int signal = 0;
};

} // namespace beck::pipeline
