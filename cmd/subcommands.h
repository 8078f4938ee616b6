#pragma once

#include "cmd/cli/subcommand.h"

// Each is a function such as `Subcommand topics_subcommand()`, defined in the file or folder of its
// name and listed in main.cpp.

namespace beck::cmd {

// serve

// topics

// produce, consume
Subcommand produce_subcommand();
Subcommand consume_subcommand();

// get-offsets, dump-log, consumer-groups, configs
Subcommand dump_log_subcommand();

} // namespace beck::cmd
