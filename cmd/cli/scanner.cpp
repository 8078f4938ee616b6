#include "cmd/cli/scanner.h"

#include "base/exit_status.h"
#include "base/nearest_match.h"
#include "cmd/cli/kcat_flags.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::cmd {
namespace {

constexpr Flag general_flags[] = {
    {.name = "help", .letter = 'h', .help = "Print this help."},
    {.name = "version", .help = "Print beck's version."},
};

/// These parse with argparse4j, which takes abbreviations. The others have turned JOpt Simple's
/// off.
constexpr std::string_view abbreviating_scripts[] = {
    "kafka-cluster", "kafka-features",    "kafka-metadata-quorum", "kafka-producer-perf-test",
    "kafka-storage", "kafka-transactions"};
/// Flags that those scripts lack. They would make an abbreviation that works there ambiguous.
constexpr std::string_view never_abbreviated[] = {"command-property", "data-dir", "json", "yes"};
/// `-K=` and `-K=>` are separators, as in kcat.
constexpr std::string_view keeps_equals_sign = "key-separator";

const Flag* find_letter(const Subcommand& subcommand, char letter) {
  const std::vector<const Flag*> flags = all_flags(subcommand);
  const auto found = std::ranges::find(flags, letter, &Flag::letter);
  return found == flags.end() ? nullptr : *found;
}

/// The names of the actions, or else of the other flags, that `start` may abbreviate.
std::vector<std::string_view> expansions(const Subcommand& subcommand, std::string_view start,
                                         bool is_action) {
  std::vector<std::string_view> names;
  if (start.empty() || std::ranges::count(abbreviating_scripts, subcommand.script) == 0) {
    return names;
  }
  for (const Flag* flag : all_flags(subcommand)) {
    if (flag->is_action == is_action && flag->name.starts_with(start) &&
        std::ranges::count(never_abbreviated, flag->name) == 0) {
      names.push_back(flag->name);
    }
  }
  return names;
}

/// `kcat_advice` is empty unless the word may be a flag of kcat's.
Error unknown_flag(const Subcommand& subcommand, std::string_view word,
                   std::string kcat_advice = "") {
  word = word.substr(0, word.find('='));
  std::vector<std::string_view> names;
  std::ranges::transform(all_flags(subcommand), std::back_inserter(names), &Flag::name);
  std::string hint = suggestion(word.substr(word.starts_with("--") ? 2 : 1), names, "--");
  // `-topc` is a misspelt name with one dash, not kcat's -t with the value "opc".
  constexpr size_t max_joined_letters = 3;
  if (!kcat_advice.empty() && (hint.empty() || word.size() <= max_joined_letters)) {
    hint = "; " + std::move(kcat_advice);
  }
  return usage_error("unknown flag '{}'{}", word,
                     hint.empty() ? fmt::format("; see 'beck {} --help'", subcommand.name) : hint);
}

Result<FlagWord> read_letters(const Subcommand& subcommand, std::string_view word,
                              std::string_view next_word) {
  FlagWord read;
  for (size_t i = 1; i < word.size(); ++i) {
    const Flag* flag = find_letter(subcommand, word[i]);
    const std::string_view rest = word.substr(i + 1);
    if (flag == nullptr) {
      return unknown_flag(
          subcommand, word,
          advice_on_kcat_flag(subcommand.name, word[i], rest.empty() ? next_word : rest));
    }
    read.flags.push_back(flag);
    if (rest.starts_with('=') && flag->name != keeps_equals_sign) {
      read.value = rest.substr(1);
      break;
    }
    if (!flag->value.empty() && !rest.empty()) {
      read.value = rest;
      break;
    }
  }
  return read;
}

/// Takes it off `rest` if it is the next word.
Result<std::string> value_of(const Flag& flag, std::optional<std::string_view> joined,
                             std::span<const std::string>& rest) {
  if (flag.value.empty()) {
    // JOpt Simple ignores any value, and so reads --execute=false as --execute.
    if (joined && joined != "" && joined != "true") {
      return usage_error("--{} takes no value", flag.name);
    }
    return std::string();
  }
  if (joined) {
    return std::string(*joined);
  }
  if (flag.takes_if != nullptr && (rest.empty() || !flag.takes_if(rest.front()))) {
    return std::string();
  }
  if (rest.empty()) {
    return usage_error("--{} needs a value, {}", flag.name, flag.value);
  }
  return std::exchange(rest, rest.subspan(1)).front();
}

} // namespace

Result<FlagWord> read_flag_word(const Subcommand& subcommand, std::string_view word,
                                std::string_view next_word) {
  const size_t dashes = word.starts_with("--") ? 2 : 1;
  const size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals).substr(dashes);
  const Flag* flag = find_flag(subcommand, name);
  if (flag == nullptr && dashes == 1) {
    return read_letters(subcommand, word, next_word);
  }
  if (flag == nullptr) {
    const std::vector<std::string_view> names = expansions(subcommand, name, false);
    if (names.size() > 1) {
      return usage_error("--{} may be --{}; write it out", name, fmt::join(names, " or --"));
    }
    if (names.empty()) {
      return unknown_flag(subcommand, word);
    }
    flag = find_flag(subcommand, names.front());
  }
  return FlagWord{{flag},
                  equals == word.npos ? std::nullopt : std::optional(word.substr(equals + 1))};
}

const Flag* find_action(const Subcommand& subcommand, std::string_view word) {
  if (const Flag* flag = find_flag(subcommand, word); flag != nullptr && flag->is_action) {
    return flag;
  }
  const std::vector<std::string_view> names = expansions(subcommand, word, true);
  return names.size() == 1 ? find_flag(subcommand, names.front()) : nullptr;
}

Result<ScannedWords> scan_words(const Subcommand& subcommand,
                                const std::vector<std::string>& words) {
  ScannedWords scanned;
  for (std::span<const std::string> rest = words; !rest.empty();) {
    const std::string& word = std::exchange(rest, rest.subspan(1)).front();
    if (word == "--") {
      if (rest.empty() && subcommand.takes_command) {
        return usage_error("-- needs a command after it");
      }
      scanned.after_dashes.assign(rest.begin(), rest.end());
      break;
    }
    if (word.size() < 2 || word[0] != '-') {
      scanned.operands.push_back(word);
      continue;
    }
    BECK_ASSIGN(const FlagWord read,
                read_flag_word(subcommand, word, rest.empty() ? std::string_view() : rest.front()));
    for (const Flag* flag : std::span(read.flags).first(read.flags.size() - 1)) {
      scanned.flags.emplace_back(flag, "");
    }
    BECK_ASSIGN(std::string value, value_of(*read.flags.back(), read.value, rest));
    scanned.flags.emplace_back(read.flags.back(), std::move(value));
  }
  return scanned;
}

std::vector<FlagGroup> listed_groups(const Subcommand& subcommand) {
  std::vector<FlagGroup> groups;
  for (const bool is_for_compatibility : {false, true}) {
    for (const FlagGroup& group : subcommand.flag_groups) {
      if (group.is_for_compatibility == is_for_compatibility) {
        groups.push_back(group);
      }
    }
    if (!is_for_compatibility) {
      groups.push_back({"Help", general_flags});
    }
  }
  return groups;
}

std::vector<const Flag*> all_flags(const Subcommand& subcommand) {
  std::vector<const Flag*> flags;
  for (const FlagGroup& group : listed_groups(subcommand)) {
    for (const Flag& flag : group.flags) {
      flags.push_back(&flag);
    }
  }
  return flags;
}

const Flag* find_flag(const Subcommand& subcommand, std::string_view name) {
  const std::vector<const Flag*> flags = all_flags(subcommand);
  const auto found = std::ranges::find(flags, name, &Flag::name);
  return found == flags.end() ? nullptr : *found;
}

} // namespace beck::cmd
