#pragma once

#include "client/admin/skipped_records.h"
#include "cmd/records/consume/consume_job.h"

namespace beck::cmd {

/// A connection for questions before a consumer starts. It retries them only briefly, since the
/// consumer can wait for a broker itself.
Result<std::unique_ptr<client::Admin>> connect_before_reading(client::ClientSettings settings);

/// Says that a new group skips these records, if there are any, and how to get them. `tool` is the
/// subcommand for its kind of group.
void print_skipped_by_group(const Result<client::SkippedRecords>& skipped, std::string_view group,
                            std::string_view tool);

/// For a job that starts at the end where it has no committed offset. It has partitions that were
/// added to its group's topics read from their beginning instead, and with `says_skipped` says how
/// many records the others skip. It fails only if the cluster cannot be reached.
Status prepare_start_at_end(ConsumeJob& job, bool says_skipped);

} // namespace beck::cmd
