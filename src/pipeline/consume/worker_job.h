#pragma once

#include "pipeline/consume/consumer_source.h"
#include "pipeline/workers/retry_policy.h"

namespace beck::pipeline {

struct WorkerOptions {
  /// For `sh -c`.
  std::string command;
  /// Changes to the command's environment.
  Variables variables;
  RetryPolicy retry;
  /// Null for none. It outlives the job.
  RecordDecoder* decoder = nullptr;
};

/// Runs the loop, and the command for one record at a time. It commits a record once the command
/// has succeeded or another topic has acknowledged the record. `source` has a group. A first signal
/// and a closed pipe let the running command finish.
Result<ReadSummary> run_worker_job(net::EventLoop& loop, ConsumerSource source,
                                   const WorkerOptions& options);

} // namespace beck::pipeline
