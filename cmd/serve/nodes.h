#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"

namespace beck::cmd {

/// `serve --nodes`: a cluster on this machine, with a `beck serve` process for each node.
Status serve_nodes(const Arguments& arguments, Output& output);

} // namespace beck::cmd
