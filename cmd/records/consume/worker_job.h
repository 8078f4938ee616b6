#pragma once

#include "cmd/records/consume/consume_job.h"

namespace beck::cmd {

struct WorkerJob {
  /// For `sh -c`.
  std::string command;
  /// How many more tries a record gets after the first, and how long after a failure.
  int32_t retries = 0;
  int64_t retry_delay_ms = 1'000;
  /// Where a record waits for its next try. If empty, it waits in place.
  std::string retry_topic;
  /// Where a record goes after its last try. If empty, that is the job's failure.
  std::string dead_letter_topic;
};

/// Runs the command for one record at a time, and commits the record once the command has succeeded
/// or another topic has acknowledged it. `source` has a group, and its formatter is not used.
/// A first signal and a closed pipe let the running command finish.
Result<ConsumeSummary> run_worker_job(ConsumeJob source, const WorkerJob& job);

} // namespace beck::cmd
