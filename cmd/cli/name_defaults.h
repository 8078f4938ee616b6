#pragma once

#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// Under a script's name a tool keeps the script's defaults, and under beck's it has safer ones.
/// This adds those of the name that it was called by.
void apply_name_defaults(const Subcommand& subcommand, bool is_script, Arguments& arguments);

} // namespace beck::cmd
