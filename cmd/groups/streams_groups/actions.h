#pragma once

#include "client/admin/streams_groups.h"
#include "cmd/groups/any_kind.h"

namespace beck::cmd::streams_groups {

constexpr std::string_view kind = "streams";

Status describe(const Arguments& arguments, Output& output);
Status delete_groups(const Arguments& arguments, Output& output);
Status delete_offsets(const Arguments& arguments, Output& output);
Status reset_offsets(const Arguments& arguments, Output& output);

} // namespace beck::cmd::streams_groups
