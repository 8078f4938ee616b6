#pragma once

#include "cmd/cli/subcommand.h"

#include <span>

namespace beck::cmd {

/// The text of `beck --help`.
std::string overview(std::span<const Subcommand> subcommands);

/// The text of `beck NAME --help`.
std::string help_for(const Subcommand& subcommand);

} // namespace beck::cmd
