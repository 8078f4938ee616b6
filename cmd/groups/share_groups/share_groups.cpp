#include "cmd/cli/client_flags.h"
#include "cmd/cli/question.h"
#include "cmd/groups/group_flags.h"
#include "cmd/groups/run_action.h"
#include "cmd/groups/selection.h"
#include "cmd/groups/share_groups/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace groups::share_groups {
namespace {

bool names_states(std::string_view word) {
  return parse_choices(word, client::share_group_states).has_value();
}

constexpr Flag actions[] = {
    {.name = "list",
     .help = "Print the names of the share groups. This is the default action.",
     .is_action = true},
    {.name = "describe",
     .help = "Print a group's start offsets and lag, its members, or its state.",
     .is_action = true},
    {.name = "delete", .help = "Delete share groups that have no members.", .is_action = true},
    {.name = "reset-offsets",
     .help = "Move the start offsets of a share group that has no members. Needs --dry-run or "
             "--execute.",
     .is_action = true},
    {.name = "delete-offsets",
     .help = "Delete a share group's offsets in the topics of --topic.",
     .is_action = true},
};

constexpr Flag selection_flags[] = {
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "The share group to act on. Groups can also be given as arguments.",
     .repeats = true},
    {.name = "all-groups", .help = "Describe or delete every share group."},
    {.name = "topic",
     .value = "TOPIC[:N,...]",
     .help = "The topic for reset-offsets or delete-offsets. Only reset-offsets takes partitions, "
             "as in jobs:0,1.",
     .repeats = true},
    {.name = "all-topics",
     .help = "With reset-offsets, reset every partition in which the group has a start offset."},
};

constexpr Flag describe_flags[] = {
    {.name = "offsets",
     .help = "Show each partition's start offset and lag. This is the default of describe."},
    {.name = "members", .help = "With describe, show each member of the group."},
    group_state_flag(names_states),
    {.name = "verbose", .help = "With describe, also show epochs."},
    json_flag,
};

constexpr Flag reset_flags[] = {
    to_earliest_flag,
    to_latest_flag,
    to_datetime_flag,
};

constexpr Flag change_flags[] = {
    execute_reset_flag,
    {.name = "dry-run",
     .help = "Print what would be deleted, or the new offsets of a reset, and change nothing."},
    yes_flag,
};

constexpr Flag cluster_flags[] = {
    group_timeout_flag,
};

Status check_flags(const Arguments& arguments) {
  for (const std::string_view flag : {"members", "offsets", "verbose"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe"}));
  }
  for (const std::string_view flag : {"all-topics", "to-earliest", "to-latest", "to-datetime"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"reset-offsets"}));
  }
  const Arguments::Names changes = {"delete", "reset-offsets", "delete-offsets"};
  BECK_TRY(arguments.excludes("state", changes));
  BECK_TRY(arguments.needs_one_of("dry-run", changes));
  BECK_TRY(arguments.needs_one_of("topic", {"reset-offsets", "delete-offsets"}));
  BECK_TRY(
      arguments.needs_one_of("group", {"describe", "delete", "reset-offsets", "delete-offsets"}));
  const size_t count = named_groups(arguments).size();
  if (arguments.has_any({"reset-offsets", "delete-offsets"}) &&
      (count != 1 || arguments.has("all-groups"))) {
    return usage_error("--{} takes one group", arguments.action());
  }
  return arguments.has_any({"describe", "delete"}) ? check_selection(arguments) : Status();
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(check_flags(arguments));
  return run_action({{"describe", describe},
                     {"delete", delete_groups},
                     {"reset-offsets", reset_offsets},
                     {"delete-offsets", delete_offsets}},
                    list, arguments, output);
}

} // namespace
} // namespace groups::share_groups

Subcommand share_groups_subcommand() {
  using namespace groups::share_groups;
  return {
      .name = "share-groups",
      .script = "kafka-share-groups",
      .summary = "List, describe and delete share groups, and reset their offsets.",
      .usage = {"[list] [--state]", "describe GROUP... [--members | --state]",
                "reset-offsets GROUP --topic TOPIC --to-earliest --execute",
                "delete-offsets GROUP --topic TOPIC", "delete GROUP..."},
      .examples =
          {{"Show a share group's lag in each partition.", "beck share-groups describe workers"},
           {"Make a stopped share group start at the oldest record.",
            "beck share-groups reset-offsets workers --topic jobs --to-earliest --execute"}},
      .flag_groups = {actions_group(actions),
                      {"Which groups and topics", selection_flags},
                      {"Listing and describing", describe_flags},
                      {"Where reset-offsets moves the offsets", reset_flags},
                      {"Making changes", change_flags},
                      connection_group(),
                      connection_group(cluster_flags)},
      .max_operands = any_number,
      .run = run};
}

} // namespace beck::cmd
