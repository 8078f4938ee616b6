#pragma once

#include "cmd/records/formatter.h"

// The flags that consume and share-consume have in common.

namespace beck::cmd {

/// --key-separator, --format and --json.
FlagGroup record_output_group();
/// --formatter, its properties and the deserializers.
FlagGroup formatter_group();
/// --property and --consumer-property.
FlagGroup old_console_spellings_group();

/// Puts --group among the settings. Unlike other settings, a group given in two places must be the
/// same in both.
Status merge_group(const Arguments& arguments, Properties& properties);

/// Refuses any of the output's flags beside --exec.
Result<Formatter> formatter_from(const Arguments& arguments);

} // namespace beck::cmd
