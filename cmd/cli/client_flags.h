#pragma once

#include "cmd/cli/arguments.h"

// The flags by which every tool that talks to a broker finds it and sets up its client.

namespace beck::cmd {

/// --bootstrap-server (-b), --command-config and --command-property (-X), after `flags`.
std::vector<Flag> with_client_flags(std::vector<Flag> flags);

/// What $BECK_CLIENT_CONFIG names.
std::optional<std::string> default_client_file();

/// The client's settings, each from the first that has it of --bootstrap-server, -X,
/// --command-config, $BECK_BOOTSTRAP_SERVER and the default file. That file is not read beside
/// --command-config or --data-dir. Failing them all, "bootstrap.servers" is localhost:9092.
Result<Properties> client_properties(const Arguments& arguments);
/// The same with this file, or none, in place of --command-config's.
Result<Properties> client_properties(const Arguments& arguments,
                                     const std::optional<std::string>& file);

} // namespace beck::cmd
