#pragma once

#include "cmd/cli/subcommand.h"

namespace beck::cmd {

/// A command line sorted into flags and other words, each in its order.
struct ScannedWords {
  std::vector<std::pair<const Flag*, std::string>> flags;
  std::vector<std::string> operands;
  std::vector<std::string> after_dashes;
};

/// Takes what Kafka's scripts take: `--flag value`, `--flag=value`, `-flag value`, and values that
/// are empty or start with a dash. Short flags may be joined: `-eK:`. The errors are usage errors.
Result<ScannedWords> scan_words(const Subcommand& subcommand,
                                const std::vector<std::string>& words);

/// The subcommand's own flags, then --help and --version.
std::vector<const Flag*> all_flags(const Subcommand& subcommand);

/// Null if it has none of that name.
const Flag* find_flag(const Subcommand& subcommand, std::string_view name);

} // namespace beck::cmd
