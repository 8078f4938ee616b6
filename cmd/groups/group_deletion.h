#pragma once

#include "base/callback.h"
#include "cmd/groups/selection.h"

// The action delete, for every kind of group.

namespace beck::cmd::groups {

/// What goes with one group.
struct GroupDeletion {
  /// How many partitions it has offsets in.
  int64_t offset_count = 0;
  bool has_members = false;
  /// A streams group's internal topics.
  std::set<std::string> topics;
};

/// Deletes the selected groups, and reports as the scripts do. `inspect` fails for a group that
/// this tool is not to delete.
Status
delete_each(std::string_view kind,
            const Callback<Result<GroupDeletion>(client::Admin&, const std::string&)>& inspect,
            const Arguments& arguments, Output& output);

} // namespace beck::cmd::groups
