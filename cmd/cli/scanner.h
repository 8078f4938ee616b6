#pragma once

#include "cmd/cli/subcommand.h"

#include <optional>

namespace beck::cmd {

/// A command line sorted into flags and other words, each in its order.
struct ScannedWords {
  std::vector<std::pair<const Flag*, std::string>> flags;
  std::vector<std::string> operands;
  std::vector<std::string> after_dashes;
};

/// A word that starts with a dash.
struct FlagWord {
  /// Several if their letters are joined, as in `-eK:`. All but the last are switches.
  std::vector<const Flag*> flags;
  /// The end of the word, if that is the last flag's value.
  std::optional<std::string_view> value;
};

/// Takes what Kafka's two parsers take: `--flag`, `-flag` and `-f`, each with `=value` too,
/// `-fvalue`, and where the script does, an abbreviation. The errors are usage errors.
/// `next_word` only makes the advice on a flag of kcat's more exact.
Result<FlagWord> read_flag_word(const Subcommand& subcommand, std::string_view word,
                                std::string_view next_word = "");

/// The action that a word names, or abbreviates where the script allows that. Otherwise null.
const Flag* find_action(const Subcommand& subcommand, std::string_view word);

/// A value may be empty or start with a dash. The errors are usage errors.
Result<ScannedWords> scan_words(const Subcommand& subcommand,
                                const std::vector<std::string>& words);

/// In the order of help: the subcommand's groups, --help and --version, and last the groups that
/// are for compatibility.
std::vector<FlagGroup> listed_groups(const Subcommand& subcommand);

/// The flags of listed_groups().
std::vector<const Flag*> all_flags(const Subcommand& subcommand);

/// Null if it has none of that name.
const Flag* find_flag(const Subcommand& subcommand, std::string_view name);

} // namespace beck::cmd
