#pragma once

#include "client/admin/skipped_records.h"

// What consumer groups and share groups both do before they join.

namespace beck::pipeline {

/// A connection for questions before a consumer starts. It retries them only briefly, since the
/// consumer can wait for a broker itself.
Result<std::unique_ptr<client::Admin>> connect_before_reading(client::ClientSettings settings);

/// Says that a new group skips these records, if there are any, and how to get them. `tool` is the
/// subcommand for its kind of group.
void print_skipped_by_group(const Result<client::SkippedRecords>& skipped, std::string_view group,
                            std::string_view tool);

} // namespace beck::pipeline
