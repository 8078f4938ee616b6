#pragma once

#include "client/admin/topics.h"
#include "client/consumer/consumer_settings.h"
#include "pipeline/share/remaining_records.h"

// Where a share group starts for --from-beginning, and where it ends for -e.

namespace beck::pipeline {

/// Moves the group to the beginning of each partition of `topics` in which it has no start offset.
/// False if that is needed and cannot be done, because the group has members.
Result<bool> start_at_beginning(client::Admin& admin, const std::string& group,
                                const client::Topics& topics);

/// What the group has yet to read of `topics`. Where it has no start offset, `reset` gives one.
/// With `reads_committed` a partition ends at an open transaction, with a warning.
Result<RemainingRecords> find_remaining_records(client::Admin& admin, const std::string& group,
                                                const client::Topics& topics,
                                                client::OffsetReset reset, bool reads_committed);

} // namespace beck::pipeline
