#pragma once

#include "pipeline/workers/exec_workers.h"
#include "pipeline/workers/retry_policy.h"

namespace beck::pipeline {

/// What a worker does with each record, in a consumer group or in a share group.
struct WorkerOptions {
  ExecOptions exec;
  RetryPolicy retry;
  /// Null for none. It outlives the job.
  RecordDecoder* decoder = nullptr;
};

} // namespace beck::pipeline
