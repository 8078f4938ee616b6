#pragma once

#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// The broker's settings: the file, then KAFKA_* variables if asked, then --set, then the other
/// flags, each over those before. With --ephemeral the data directory is left to the caller.
Result<Properties> gather_settings(const Arguments& arguments);

} // namespace beck::cmd
