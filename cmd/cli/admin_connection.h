#pragma once

#include "client/admin/admin.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// Connects as the flags of client_flags.h say. `overrides` are settings from a tool's own flags.
Result<std::unique_ptr<client::Admin>>
connect_admin(const Arguments& arguments, Properties overrides = {},
              client::Admin::Endpoint endpoint = client::Admin::Endpoint::brokers);

} // namespace beck::cmd
