#pragma once

#include "client/admin/offset_reset.h"
#include "cmd/consumer_groups/actions.h"

// What the tools for consumer, share and streams groups do alike. A `kind` is one of those words.

namespace beck::cmd::consumer_groups {

using Action = Status (*)(const Arguments&, Output&);

/// Runs the action of the first flag that was given, or else `list`.
Status run_action(std::initializer_list<std::pair<std::string_view, Action>> actions, Action list,
                  const Arguments& arguments, Output& output);

/// Fails unless the groups are either named, or chosen by --all-groups.
Status check_selection(const Arguments& arguments);

/// Those that are named, or with --all-groups every one of that kind.
Result<std::set<std::string>> select_groups(client::Admin& admin, const Arguments& arguments,
                                            std::string_view kind);

/// Lists share or streams groups, of which --state may name some of `states`.
Status list_with_states(std::string_view kind, std::span<const std::string_view> states,
                        const Arguments& arguments, Output& output);

using DescribeOne = Status (*)(client::Admin&, const std::string& group, const Arguments&, Output&);

/// Describes each selected group, and goes on when one fails.
Status describe_each(std::string_view kind, DescribeOne describe, const Arguments& arguments,
                     Output& output);

/// Removes the groups, and reports as the scripts do.
Status delete_each(const std::set<std::string>& groups, std::string_view kind,
                   const Callback<Status(const std::string&)>& remove, bool as_json,
                   Output& output);

/// Deletes a consumer or streams group's offsets, and reports on each.
Status delete_offsets_in(client::Admin& admin, const std::string& group, TopicScope scope,
                         bool as_json, Output& output);

/// In what the resets of consumer groups and of streams groups differ.
struct Reset {
  std::string_view kind;
  std::string_view topic_flag;
  /// Returns the partitions to reset, given those that are named, or why the group cannot be.
  Callback<Result<client::Partitions>(client::Admin&, const std::string& group, client::Partitions)>
      choose;
  /// For a group whose offsets have been committed. It may be empty.
  Callback<Status(client::Admin&, const std::string& group)> finish;
};

Status reset_each(const Reset& reset, const Arguments& arguments, Output& output);

/// Fails with NON_EMPTY_GROUP if it has members.
Status check_is_inactive(const client::GroupDescription& group);

/// The outcome of a reset, by group.
void print_new_offsets(const std::map<std::string, client::Offsets>& results, std::string_view kind,
                       bool as_json, Output& output);

/// The flags that reset_each() reads for where the offsets go, between two other lists.
std::vector<Flag> with_reset_targets(std::span<const Flag> before, std::span<const Flag> after);

} // namespace beck::cmd::consumer_groups
