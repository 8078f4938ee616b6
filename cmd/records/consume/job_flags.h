#pragma once

#include "cmd/cli/arguments.h"
#include "pipeline/consume/worker_job.h"

// What consume's flags say about which records are read, and about the command that is run.

namespace beck::cmd {

/// Whether they ask for records that are there already, rather than only for new ones.
bool reads_history(const Arguments& arguments);

Result<client::Subscription> subscription_from(const Arguments& arguments);

/// Nothing without --exec.
Result<std::optional<pipeline::WorkerOptions>> worker_from(const Arguments& arguments,
                                                           const pipeline::ConsumerSource& source);

} // namespace beck::cmd
