#pragma once

#include "base/result.h"

#include <span>
#include <vector>

// A subcommand and its flags as plain data. Parsing, help, the man pages and completion all read
// it.

namespace beck::cmd {

class Arguments;
class Output;

struct Flag {
  /// The long name, without its dashes.
  std::string_view name;
  /// The short name, if it has one.
  char letter = 0;
  /// What help calls the value: "FILE". A flag without one is a switch.
  std::string_view value;
  /// Sentences that stand alone, for a reader who has seen no other entry. They name the thing
  /// that the flag acts on, and give the default and the unit.
  std::string_view help;
  /// Whether it may be given several values. Repeating a switch is always harmless.
  bool repeats = false;
  /// Makes the value optional: the next word is the value only if this says so.
  bool (*takes_if)(std::string_view word) = nullptr;
  /// A switch that may also be written as the first operand: `beck topics create`.
  /// A command line has one action at most.
  bool is_action = false;
  /// Makes this a deprecated spelling of the named flag, which the subcommand sees in its place.
  std::string_view replaced_by;
  /// The values that completion offers, separated by commas.
  std::string_view choices;
};

/// Flags that help and the man page list together, in this order. Neighbouring groups with one
/// heading are listed as one.
struct FlagGroup {
  std::string_view heading;
  /// A constant table.
  std::span<const Flag> flags;
  /// Whether the flags exist only so that command lines written for Kafka's script keep working.
  /// Such groups are listed last, after --help and --version.
  bool is_for_compatibility = false;
};

constexpr FlagGroup actions_group(std::span<const Flag> actions) {
  return {"Actions, with or without their dashes", actions};
}

constexpr FlagGroup old_spellings_group(std::span<const Flag> flags) {
  return {"Kafka's old and deprecated spellings", flags, true};
}

struct Example {
  /// The reader's task, as a sentence.
  std::string_view purpose;
  /// One or more lines for a POSIX shell.
  std::string_view command;
};

struct Subcommand {
  std::string_view name;
  /// The script of Kafka's that it stands in for, without ".sh".
  std::string_view script;
  /// One line, for the list of subcommands.
  std::string_view summary;
  /// The usual forms, each without "beck NAME".
  std::vector<std::string_view> usage;
  /// The commonest task comes first. Help and the man page both show them.
  std::vector<Example> examples;
  /// Every subcommand has --help and --version besides.
  std::vector<FlagGroup> flag_groups;
  /// How many words that are neither flags nor an action it takes.
  size_t max_operands = 0;
  /// Whether the words after `--` are a command to run. Otherwise they are operands.
  bool takes_command = false;
  /// An error becomes one line on standard error and exit status 1; see exit_status.h for others.
  Status (*run)(const Arguments& arguments, Output& output) = nullptr;
};

constexpr size_t any_number = SIZE_MAX;

constexpr Flag json_flag = {.name = "json",
                            .help = "Print JSON Lines, one object on each line, instead of text."};

inline constexpr Flag only_json_flag[] = {json_flag};

/// For a subcommand whose only flag about output is --json.
constexpr FlagGroup json_output_group() {
  return {"Output", only_json_flag};
}

} // namespace beck::cmd
