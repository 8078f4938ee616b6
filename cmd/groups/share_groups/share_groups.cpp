#include "cmd/cli/client_flags.h"
#include "cmd/groups/share_groups/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace share_groups {
namespace {

bool names_states(std::string_view word) {
  return consumer_groups::parse_choices(word, client::share_group_states).has_value();
}

constexpr Flag flags[] = {
    {.name = "list", .help = "Print the groups' names. This is the default.", .is_action = true},
    {.name = "describe", .help = "Print offsets and lag, members or state.", .is_action = true},
    {.name = "delete", .help = "Delete groups that have no members.", .is_action = true},
    {.name = "reset-offsets",
     .help = "Move the start of a group that has no members.",
     .is_action = true},
    {.name = "delete-offsets", .help = "Forget a group's offsets in topics.", .is_action = true},
    {.name = "group", .letter = 'g', .value = "GROUP", .help = "A share group.", .repeats = true},
    {.name = "all-groups", .help = "Every share group."},
    {.name = "offsets", .help = "Describe each partition's start and lag. This is the default."},
    {.name = "members", .help = "Describe each member."},
    {.name = "state",
     .value = "STATE,...",
     .help = "Show each group's state, and list only those in these states.",
     .takes_if = names_states},
    {.name = "verbose", .help = "Describe epochs too."},
    {.name = "topic",
     .value = "TOPIC[:N,...]",
     .help = "Whose offsets to reset or delete. Only a reset takes partitions.",
     .repeats = true},
    {.name = "all-topics", .help = "Reset every partition that the group has."},
    {.name = "to-earliest", .help = "Reset to the start."},
    {.name = "to-latest", .help = "Reset to the end."},
    {.name = "to-datetime",
     .value = "TIME",
     .help = "Reset to a time: ISO 8601 (UTC unless it has a zone), epoch milliseconds or an age."},
    {.name = "dry-run", .help = "Only say what would be deleted, or print a reset's new offsets."},
    yes_flag,
    {.name = "execute", .help = "Set the new offsets."},
    {.name = "timeout", .value = "MS", .help = "How long to keep trying each request."},
    json_flag,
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
  return arguments.has_any({"describe", "delete"}) ? consumer_groups::check_selection(arguments)
                                                   : Status();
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
} // namespace share_groups

Subcommand share_groups_subcommand() {
  using share_groups::flags;
  return {.name = "share-groups",
          .script = "kafka-share-groups",
          .summary = "List, describe and delete share groups, and move their offsets.",
          .usage = {"[list] [--state]", "describe GROUP... [--members | --state]",
                    "reset-offsets GROUP --topic TOPIC --to-earliest --execute",
                    "delete-offsets GROUP --topic TOPIC", "delete GROUP..."},
          .flags = with_client_flags({std::begin(flags), std::end(flags)}),
          .max_operands = any_number,
          .run = share_groups::run};
}

} // namespace beck::cmd
