#pragma once

#include "cmd/cli/subcommand.h"

#include <optional>
#include <span>

namespace beck::cmd {

/// What can be told from a subcommand's words while they are being typed. Unlike for Arguments,
/// nothing is an error.
struct PartialLine {
  const Subcommand* subcommand = nullptr;
  /// From both sides of the cursor. Old spellings appear under their new names.
  std::vector<std::pair<std::string_view, std::string>> flags;
  std::vector<std::string> operands;
  std::string_view action;

  /// The flag whose value is at the cursor, if any.
  const Flag* flag = nullptr;
  /// The word at the cursor, in two parts: "--topic=" and "ord".
  std::string lead;
  std::string typed;
  /// How many words are between `--` and the cursor, if that follows one.
  std::optional<size_t> words_after_dashes;

  std::optional<std::string> value(std::string_view name) const;
};

PartialLine read_partial_line(const Subcommand& subcommand, std::span<const std::string> words,
                              size_t cursor);

} // namespace beck::cmd
