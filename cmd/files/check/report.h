#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "inspect/check/examination.h"

// What verify and repair have in common.

namespace beck::cmd {

/// Examines the directories of one node, with a progress bar on a terminal.
Result<inspect::Examination> examine(const Arguments& arguments,
                                     const std::vector<std::string>& paths,
                                     inspect::Examination::Options options);

/// Each finding with its remedy, and what follows from those. The remarks go to standard error.
void print_findings(const inspect::Examination& examination, bool as_json, Output& output);

size_t count_findings(const inspect::Examination& examination, inspect::Finding::Outcome outcome);

} // namespace beck::cmd
