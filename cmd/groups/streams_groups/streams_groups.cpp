#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/groups/streams_groups/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace streams_groups {
namespace {

bool names_states(std::string_view word) {
  return consumer_groups::parse_choices(word, client::streams_group_states).has_value();
}

constexpr Flag first_flags[] = {
    {.name = "list", .help = "Print the groups' names. This is the default.", .is_action = true},
    {.name = "describe", .help = "Print lag, members and tasks, or state.", .is_action = true},
    {.name = "delete", .help = "Delete the groups of stopped applications.", .is_action = true},
    {.name = "reset-offsets",
     .help = "Move a stopped application's offsets in its input topics.",
     .is_action = true},
    {.name = "delete-offsets", .help = "Forget its offsets in input topics.", .is_action = true},
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "A streams group, which is named by its application.id.",
     .repeats = true},
    {.name = "all-groups", .help = "Every streams group."},
    {.name = "offsets", .help = "Describe the lag of the active tasks. This is the default."},
    {.name = "members", .help = "Describe each member and its tasks."},
    {.name = "state",
     .value = "STATE,...",
     .help = "Show each group's state, and list only those in these states.",
     .takes_if = names_states},
    {.name = "verbose", .help = "Describe offsets, epochs and target assignments too."},
    consumer_groups::offset_lag_flag,
    {.name = "input-topic",
     .value = "TOPIC[:N,...]",
     .help = "Whose offsets to reset or delete.",
     .repeats = true},
    {.name = "all-input-topics", .help = "Every source topic in which the group has offsets."},
};

constexpr Flag last_flags[] = {
    {.name = "dry-run", .help = "Only say what would be deleted, or print a reset's new offsets."},
    yes_flag,
    {.name = "execute", .help = "Commit the new offsets."},
    {.name = "export", .help = "Print the new offsets as CSV."},
    {.name = "delete-internal-topic",
     .value = "TOPIC",
     .help = "Delete this topic too, after a reset with --execute.",
     .repeats = true},
    {.name = "delete-all-internal-topics",
     .help = "Delete the repartition and changelog topics too, with the group or after a reset."},
    {.name = "timeout", .value = "MS", .help = "How long to keep trying each request."},
    data_dir_flag,
    json_flag,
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
    return consumer_groups::check_selection(arguments);
  }
  return arguments.has("group") ? usage_error("list takes no --group") : Status();
}

Status list(const Arguments& arguments, Output& output) {
  return consumer_groups::list_with_states(kind, client::streams_group_states, arguments, output);
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(check_flags(arguments));
  return consumer_groups::run_action({{"describe", describe},
                                      {"delete", delete_groups},
                                      {"reset-offsets", reset_offsets},
                                      {"delete-offsets", delete_offsets}},
                                     list, arguments, output);
}

} // namespace
} // namespace streams_groups

Subcommand streams_groups_subcommand() {
  return {.name = "streams-groups",
          .script = "kafka-streams-groups",
          .summary = "List, describe and delete streams groups, and move their offsets.",
          .usage = {"[list] [--state]", "describe GROUP... [--members | --state]",
                    "reset-offsets GROUP... --all-input-topics --to-earliest --execute",
                    "delete-offsets GROUP --input-topic TOPIC",
                    "delete GROUP... [--delete-all-internal-topics]"},
          .flags = with_client_flags(consumer_groups::with_reset_targets(
              streams_groups::first_flags, streams_groups::last_flags)),
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(streams_groups::run, arguments, output,
                                         {{"delete", "delete-offsets", "execute"}});
          }};
}

} // namespace beck::cmd
