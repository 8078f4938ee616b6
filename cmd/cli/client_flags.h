#pragma once

#include "cmd/cli/arguments.h"

// The flags by which every tool that talks to a broker finds it and sets up its client.

namespace beck::cmd {

/// --bootstrap-server (-b), --command-config and --command-property (-X).
FlagGroup connection_group();

/// --bootstrap-server (-b), --command-config and --command-property (-X), after `flags`.
std::vector<Flag> with_client_flags(std::vector<Flag> flags);

/// What $BECK_CLIENT_CONFIG names.
std::optional<std::string> default_client_file();

/// The client's settings under Java's names, from the flags, --command-config and the environment,
/// as client/layered_settings.h ranks them. The default file is not read beside --command-config or
/// --data-dir.
Result<Properties> client_properties(const Arguments& arguments);
/// The same with this file, or none, in place of --command-config's.
Result<Properties> client_properties(const Arguments& arguments,
                                     const std::optional<std::string>& file);

} // namespace beck::cmd
