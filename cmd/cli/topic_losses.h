#pragma once

#include "client/admin/configs.h"
#include "client/admin/log_ranges.h"
#include "cmd/cli/destruction.h"

namespace beck::cmd {

/// "up to 900 records", from a count of offsets, some of which may hold no record.
std::string records_text(const client::OffsetCount& count);

/// What deleting each of these topics loses, by name.
std::map<std::string, Loss> losses_of_topics(client::Admin& admin, const client::Topics& topics);

/// What these changes let retention and compaction remove. `whose` stands for the topics if they
/// cannot be told: "all brokers".
Losses losses_of_settings(client::Admin& admin, const client::ChangesByResource& changes,
                          std::string_view whose);

} // namespace beck::cmd
