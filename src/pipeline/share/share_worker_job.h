#pragma once

#include "base/child_process.h"
#include "net/watchers.h"
#include "pipeline/share/share_source.h"

namespace beck::pipeline {

class RecordDecoder;

/// Runs the loop, and `command` through `sh -c` for each record, up to `jobs` at a time. Exit
/// status 0 accepts the record, EX_DATAERR rejects it, and any other releases it. It ends as any
/// ShareJob does. `decoder` may be null.
Result<ReadSummary> run_share_worker_job(net::EventLoop& loop, ShareSource source,
                                         const std::string& command, int32_t jobs,
                                         RecordDecoder* decoder, const Variables& variables);

} // namespace beck::pipeline
