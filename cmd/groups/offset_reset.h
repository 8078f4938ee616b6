#pragma once

#include "base/callback.h"
#include "client/admin/offset_reset.h"
#include "cmd/groups/selection.h"

// The action reset-offsets. Share groups use only print_new_offsets().

namespace beck::cmd::groups {

/// In what the resets of consumer groups and of streams groups differ.
struct Reset {
  std::string_view kind;
  std::string_view topic_flag;
  /// Returns the partitions to reset, given those that are named, or why the group cannot be.
  Callback<Result<client::Partitions>(client::Admin&, const std::string& group, client::Partitions)>
      choose;
  /// The topics to delete once the group's offsets have been committed. It may be empty.
  Callback<Result<std::set<std::string>>(client::Admin&, const std::string& group)>
      topics_to_delete;
};

Status reset_each(const Reset& reset, const Arguments& arguments, Output& output);

/// Fails with NON_EMPTY_GROUP if it has members.
Status check_is_inactive(const client::GroupDescription& group);

/// The outcome of a reset, by group.
void print_new_offsets(const std::map<std::string, client::Offsets>& results, std::string_view kind,
                       bool as_json, Output& output);

/// The flags that reset_each() reads for where the offsets go.
FlagGroup reset_target_group();

} // namespace beck::cmd::groups
