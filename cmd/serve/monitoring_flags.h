#pragma once

#include "base/address.h"
#include "cmd/cli/arguments.h"

// --metrics, --log-level and --log-format.

namespace beck::cmd {

Result<std::optional<Address>> metrics_address(const Arguments& arguments);

/// What they leave open stays as it is.
Status apply_log_flags(const Arguments& arguments);
/// Those that were given, as words for another `beck serve`.
std::vector<std::string> log_flags(const Arguments& arguments);

} // namespace beck::cmd
