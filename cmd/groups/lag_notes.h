#pragma once

#include "client/admin/partition_lag.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"

// What a lag's number alone does not say.

namespace beck::cmd::groups {

/// For a table: "past the end", "before the start" and the like, or nothing.
std::string note_on(const client::Backlog& backlog);

/// A sentence for each kind of note that these have.
std::vector<std::string> explain_lag(const std::string& group,
                                     std::span<const client::Backlog> backlog);

/// Fails if a committed offset is past its partition's end.
Status check_not_past_end(const std::string& group, std::span<const client::Backlog> backlog);

/// Writes only the fields that apply to some of these partitions.
void write_lag_notes(JsonWriter& json, std::span<const client::Backlog> backlog);

/// Has the rows' lag count records, and explains it on standard error, unless the rows are for a
/// table with --offset-lag.
void count_records(client::LagCounter& counter, const std::string& group,
                   std::vector<client::PartitionLag>& rows, const Arguments& arguments,
                   Output& output);

} // namespace beck::cmd::groups
