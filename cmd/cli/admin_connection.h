#pragma once

#include "client/admin/admin.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// Connects as the flags of client_flags.h say. `overrides` are settings from a tool's own flags.
Result<std::unique_ptr<client::Admin>>
connect_admin(const Arguments& arguments, Properties overrides = {},
              client::Admin::Endpoint endpoint = client::Admin::Endpoint::brokers);

/// The same for a tool that has called client_properties() itself, which may ask for a password.
Result<std::unique_ptr<client::Admin>>
connect_admin_with(const Arguments& arguments, const Properties& properties,
                   client::Admin::Endpoint endpoint = client::Admin::Endpoint::brokers);

} // namespace beck::cmd
