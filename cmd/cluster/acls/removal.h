#pragma once

#include "client/admin/acls.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"

namespace beck::cmd::acls {

/// Returns the ACLs that have gone, which are none after --dry-run.
Result<client::Acls> confirm_and_remove(const Arguments& arguments, Output& output);

} // namespace beck::cmd::acls
