#pragma once

#include "client/admin/streams_groups.h"
#include "cmd/cli/arguments.h"

namespace beck::cmd::groups::streams_groups {

constexpr std::string_view kind = "streams";

Status describe(const Arguments& arguments, Output& output);
Status delete_groups(const Arguments& arguments, Output& output);
Status delete_offsets(const Arguments& arguments, Output& output);
Status reset_offsets(const Arguments& arguments, Output& output);

} // namespace beck::cmd::groups::streams_groups
