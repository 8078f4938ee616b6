#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/question.h"
#include "cmd/groups/group_flags.h"
#include "cmd/groups/listing.h"
#include "cmd/groups/offset_reset.h"
#include "cmd/groups/run_action.h"
#include "cmd/groups/selection.h"
#include "cmd/groups/streams_groups/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace groups::streams_groups {
namespace {

bool names_states(std::string_view word) {
  return parse_choices(word, client::streams_group_states).has_value();
}

constexpr Flag actions[] = {
    {.name = "list",
     .help = "Print the names of the streams groups. This is the default action.",
     .is_action = true},
    {.name = "describe",
     .help = "Print a group's lag, its members and their tasks, or its state.",
     .is_action = true},
    {.name = "delete",
     .help = "Delete the groups of stopped Kafka Streams applications.",
     .is_action = true},
    {.name = "reset-offsets",
     .help = "Move a stopped application's offsets in its input topics. Needs --dry-run or "
             "--execute.",
     .is_action = true},
    {.name = "delete-offsets",
     .help = "Delete a stopped application's committed offsets in input topics.",
     .is_action = true},
};

constexpr Flag selection_flags[] = {
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "The streams group to act on, whose name is the application.id. Groups can also be "
             "given as arguments.",
     .repeats = true},
    {.name = "all-groups", .help = "Act on every streams group."},
    {.name = "input-topic",
     .value = "TOPIC[:N,...]",
     .help = "The input topic, or some of its partitions as in orders:0,1, for reset-offsets or "
             "delete-offsets.",
     .repeats = true},
    {.name = "all-input-topics",
     .help = "Reset or delete the offsets in every source topic in which the group has offsets."},
};

constexpr Flag describe_flags[] = {
    {.name = "offsets",
     .help = "Show the lag of the active tasks. This is the default of describe."},
    {.name = "members", .help = "With describe, show each member of the group and its tasks."},
    group_state_flag(names_states),
    {.name = "verbose", .help = "With describe, also show offsets, epochs and target assignments."},
    offset_lag_flag,
    json_flag,
};

constexpr Flag change_flags[] = {
    execute_reset_flag,
    export_reset_flag,
    {.name = "delete-internal-topic",
     .value = "TOPIC",
     .help =
         "After reset-offsets with --execute, also delete this internal topic of the application.",
     .repeats = true},
    {.name = "delete-all-internal-topics",
     .help = "With delete or reset-offsets, also delete the application's repartition and "
             "changelog topics."},
    {.name = "dry-run",
     .help = "Print what would be deleted, or the new offsets of a reset, and change nothing."},
    yes_flag,
};

constexpr Flag cluster_flags[] = {
    group_timeout_flag,
    data_dir_flag,
};

Status check_flags(const Arguments& arguments) {
  for (const std::string_view flag : {"members", "offsets", "verbose"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe"}));
  }
  BECK_TRY(arguments.needs_one_of("execute", {"reset-offsets"}));
  for (const std::string_view flag : {"input-topic", "all-input-topics"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"reset-offsets", "delete-offsets"}));
  }
  BECK_TRY(arguments.needs_one_of("delete-internal-topic", {"reset-offsets"}));
  BECK_TRY(arguments.needs_one_of("delete-all-internal-topics", {"delete", "reset-offsets"}));
  const Arguments::Names changes = {"delete", "reset-offsets", "delete-offsets"};
  BECK_TRY(arguments.excludes("state", changes));
  BECK_TRY(arguments.needs_one_of("dry-run", changes));
  if (arguments.has("describe") || arguments.has_any(changes)) {
    return check_selection(arguments);
  }
  return arguments.has("group") ? usage_error("list takes no --group") : Status();
}

Status list(const Arguments& arguments, Output& output) {
  return list_with_states(kind, client::streams_group_states, arguments, output);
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
} // namespace groups::streams_groups

Subcommand streams_groups_subcommand() {
  using namespace groups::streams_groups;
  return {.name = "streams-groups",
          .script = "kafka-streams-groups",
          .summary = "List, describe and delete Kafka Streams groups, and reset their offsets.",
          .usage = {"[list] [--state]", "describe GROUP... [--members | --state]",
                    "reset-offsets GROUP... --all-input-topics --to-earliest --execute",
                    "delete-offsets GROUP --input-topic TOPIC",
                    "delete GROUP... [--delete-all-internal-topics]"},
          .examples = {{"Show an application's members and their tasks.",
                        "beck streams-groups describe word-count --members"},
                       {"Make a stopped application process all of its input again.",
                        "beck streams-groups reset-offsets word-count --all-input-topics "
                        "--to-earliest --execute --delete-all-internal-topics"}},
          .flag_groups = {actions_group(actions),
                          {"Which groups and topics", selection_flags},
                          {"Listing and describing", describe_flags},
                          groups::reset_target_group(),
                          {"Making changes", change_flags},
                          connection_group(),
                          connection_group(cluster_flags)},
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(run, arguments, output,
                                         {{"delete", "delete-offsets", "execute"}});
          }};
}

} // namespace beck::cmd
