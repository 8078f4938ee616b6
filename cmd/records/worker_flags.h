#pragma once

#include "client/consumer/subscription.h"
#include "cmd/cli/arguments.h"
#include "pipeline/workers/worker_options.h"

// The flags that make consume and share-consume workers.

namespace beck::cmd {

/// --exec, --jobs, --exec-timeout, --retries, --retry-delay and --dead-letter.
FlagGroup worker_group();
/// A subcommand's own flags under the heading of worker_group().
FlagGroup worker_group(std::span<const Flag> flags);

/// Nothing without --exec. `subscription` has the topics that the worker reads.
Result<std::optional<pipeline::WorkerOptions>>
worker_options_from(const Arguments& arguments, const client::Subscription& subscription);

/// The topic to which `flag` has failed records written, or "". It must not be one that is read.
Result<std::string> failure_topic_from(const Arguments& arguments, std::string_view flag,
                                       const client::Subscription& subscription);

} // namespace beck::cmd
