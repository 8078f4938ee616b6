#pragma once

#include "pipeline/share/share_source.h"
#include "pipeline/workers/worker_options.h"

namespace beck::pipeline {

/// Runs the loop, and the command for each record, in no order. It accepts a record once the
/// command has succeeded or the dead-letter topic has acknowledged the record. A record that waits
/// for a retry stays locked to this member. It ends as any ShareJob does.
Result<ReadSummary> run_share_worker_job(net::EventLoop& loop, ShareSource source,
                                         const WorkerOptions& options);

} // namespace beck::pipeline
