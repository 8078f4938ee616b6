#pragma once

#include "client/admin/offset_reset.h"
#include "client/admin/partition_lag.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/consumer_groups/losses.h"

// What the tools for consumer, share and streams groups do alike. A `kind` is one of those words.

namespace beck::cmd::consumer_groups {

constexpr Flag offset_lag_flag = {
    .name = "offset-lag",
    .help = "In the table of describe, show the end less the committed offset, and read no "
            "records. The default of Kafka's script."};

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

/// All groups share the counter, and so its ration of records to read.
using DescribeOne = Status (*)(client::Admin&, client::LagCounter&, const std::string& group,
                               const Arguments&, Output&);

/// Describes each selected group, and goes on when one fails.
Status describe_each(std::string_view kind, DescribeOne describe, const Arguments& arguments,
                     Output& output);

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

/// Deletes a consumer or streams group's offsets, and reports on each.
Status delete_offsets_in(client::Admin& admin, const std::string& group, TopicScope scope,
                         const Arguments& arguments, Output& output);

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

/// The flags that reset_each() reads for where the offsets go, between two other lists.
std::vector<Flag> with_reset_targets(std::span<const Flag> before, std::span<const Flag> after);

} // namespace beck::cmd::consumer_groups
