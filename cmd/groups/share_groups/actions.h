#pragma once

#include "client/admin/share_groups.h"
#include "cmd/groups/any_kind.h"

namespace beck::cmd::share_groups {

using consumer_groups::connect;
using consumer_groups::name_width;
using consumer_groups::named_groups;

Status list(const Arguments& arguments, Output& output);
Status describe(const Arguments& arguments, Output& output);
Status delete_groups(const Arguments& arguments, Output& output);
Status delete_offsets(const Arguments& arguments, Output& output);
Status reset_offsets(const Arguments& arguments, Output& output);

} // namespace beck::cmd::share_groups
