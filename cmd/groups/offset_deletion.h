#pragma once

#include "cmd/groups/selection.h"

// The action delete-offsets, for the groups that commit offsets.

namespace beck::cmd::groups {

/// Deletes a consumer or streams group's offsets, and reports on each.
Status delete_offsets_in(client::Admin& admin, const std::string& group, TopicScope scope,
                         const Arguments& arguments, Output& output);

} // namespace beck::cmd::groups
