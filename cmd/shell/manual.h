#pragma once

#include "cmd/cli/subcommand.h"

#include <span>

namespace beck::cmd {

/// `beck __manual` lists the man pages, such as "beck-serve.1". `beck __manual PAGE` prints one in
/// roff, around the prose on standard input, whose line "@REFERENCE@" stands for the subcommands,
/// flags or settings. Without that line they come last.
Status print_manual(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                    Output& output);

} // namespace beck::cmd
