#pragma once

#include "client/admin/share_groups.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd::groups::share_groups {

Status list(const Arguments& arguments, Output& output);
Status describe(const Arguments& arguments, Output& output);
Status delete_groups(const Arguments& arguments, Output& output);
Status delete_offsets(const Arguments& arguments, Output& output);
Status reset_offsets(const Arguments& arguments, Output& output);

} // namespace beck::cmd::groups::share_groups
