#pragma once

#include "cmd/cli/arguments.h"

// The flags by which every tool that talks to a broker finds it and sets up its client.

namespace beck::cmd {

/// --bootstrap-server (-b), --command-config and --command-property (-X), after `flags`.
std::vector<Flag> with_client_flags(std::vector<Flag> flags);

/// The client's settings: those of --command-config, overridden by -X, overridden by
/// --bootstrap-server. "bootstrap.servers" is always there: failing all three it is
/// $BECK_BOOTSTRAP_SERVER, or else localhost:9092.
Result<Properties> client_properties(const Arguments& arguments);

} // namespace beck::cmd
