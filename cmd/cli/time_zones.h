#pragma once

#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// Refuses a time that may be local or UTC, in every flag whose value is called TIME or WHEN. Where
/// Kafka's script reads such a time as UTC, it only warns.
Status check_time_zones(const Subcommand& subcommand, const Arguments& arguments);

} // namespace beck::cmd
