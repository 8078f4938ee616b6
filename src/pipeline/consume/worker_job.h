#pragma once

#include "pipeline/consume/consumer_source.h"
#include "pipeline/workers/worker_options.h"

namespace beck::pipeline {

/// Runs the loop, and the command for each record: in order within a partition, and for several
/// partitions at a time if the options allow. It commits a record once the command has succeeded or
/// another topic has acknowledged the record. `source` has a group. A first signal, a closed pipe
/// and a failure let the running commands finish.
Result<ReadSummary> run_worker_job(net::EventLoop& loop, ConsumerSource source,
                                   const WorkerOptions& options);

} // namespace beck::pipeline
