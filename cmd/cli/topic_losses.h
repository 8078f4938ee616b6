#pragma once

#include "client/admin/log_ranges.h"
#include "cmd/cli/destruction.h"

namespace beck::cmd {

/// "up to 900 records", from a count of offsets, some of which may hold no record.
std::string records_text(const client::OffsetCount& count);

/// What deleting each of these topics loses, by name.
std::map<std::string, Loss> losses_of_topics(client::Admin& admin, const client::Topics& topics);

} // namespace beck::cmd
