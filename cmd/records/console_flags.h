#pragma once

#include "cmd/records/formatter.h"

// The flags that consume and share-consume have in common.

namespace beck::cmd {

/// Those for the output and those of with_client_flags(), after `flags`.
std::vector<Flag> with_console_flags(std::vector<Flag> flags);

/// Puts --group among the settings. Unlike other settings, a group given in two places must be the
/// same in both.
Status merge_group(const Arguments& arguments, Properties& properties);

/// Refuses any of the output's flags beside --exec.
Result<Formatter> formatter_from(const Arguments& arguments);

} // namespace beck::cmd
