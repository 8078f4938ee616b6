#pragma once

#include "cmd/cli/subcommand.h"

#include <span>

namespace beck::cmd {

/// `beck __complete INDEX PROGRAM WORD...`, which the scripts in completions/ ask. The words have
/// lost their quotes, and the one at INDEX, where PROGRAM is 0, ends at the cursor.
///
/// The first line of the answer is "files", "directories" or "commands" if the shell is to complete
/// one of those. Otherwise it is "words", and each further line is a whole word that starts with
/// the one at the cursor, a tab, and a description. It silences standard error, and ends the
/// process without an answer if that takes too long.
Status complete(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                Output& output);

} // namespace beck::cmd
