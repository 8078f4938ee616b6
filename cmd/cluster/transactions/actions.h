#pragma once

#include "cmd/cli/destruction.h"
#include "cmd/cli/tabbed_table.h"

namespace beck::cmd::transactions {

constexpr Loss::Verb abort_verb = {"abort", "aborted"};

// coordinators.cpp
Status list(const Arguments& arguments, Output& output);
Status describe(const Arguments& arguments, Output& output);
Status terminate(const Arguments& arguments, Output& output);

// partitions.cpp
Status describe_producers(const Arguments& arguments, Output& output);
Status find_hanging(const Arguments& arguments, Output& output);
Status abort(const Arguments& arguments, Output& output);

/// The operand or the value of a `naming` flag, if there is one. More is a usage error.
Result<std::optional<std::string>> subject_of(const Arguments& arguments, Arguments::Names naming);

} // namespace beck::cmd::transactions
