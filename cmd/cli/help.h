#pragma once

#include "cmd/cli/subcommand.h"

#include <span>

namespace beck::cmd {

/// One subcommand in `beck --help`. Neighbouring entries with one heading form a group.
struct OverviewEntry {
  std::string_view heading;
  std::string_view name;
  /// Empty for a subcommand that is only named, after those of its group that have summaries.
  std::string_view summary;
};

/// The columns that help may fill when it is written to `descriptor`: $COLUMNS, or else the
/// terminal's width, or else 80. The result is from 40 to 100.
size_t help_width(int descriptor);

/// The text of `beck --help`, which fits a terminal of 80 columns and 24 lines.
std::string overview(std::span<const OverviewEntry> entries, size_t width);

/// The text of `beck NAME --help`.
std::string help_for(const Subcommand& subcommand, size_t width);

/// What help and the man page say about a flag.
std::string description_of(const Flag& flag);

} // namespace beck::cmd
