#include "client/admin/topic_filter.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/output.h"
#include "cmd/cli/question.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/group_flags.h"
#include "cmd/groups/offset_reset.h"
#include "cmd/groups/run_action.h"
#include "cmd/groups/selection.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace groups::consumer_groups {
namespace {

bool names_states(std::string_view word) {
  return parse_choices(word, client::consumer_group_states).has_value();
}

bool names_types(std::string_view word) {
  return parse_choices(word, client::consumer_group_types).has_value();
}

constexpr Flag actions[] = {
    {.name = "list",
     .help = "Print the names of the consumer groups. This is the default action.",
     .is_action = true},
    {.name = "describe",
     .help = "Print a group's committed offsets and lag, its members, or its state.",
     .is_action = true},
    {.name = "delete",
     .help = "Delete groups that have no members, with their committed offsets.",
     .is_action = true},
    {.name = "reset-offsets",
     .help = "Move the committed offsets of groups that have no members. Nothing changes without "
             "--execute.",
     .is_action = true},
    {.name = "delete-offsets",
     .help = "Delete a group's committed offsets in the topics of --topic.",
     .is_action = true},
    {.name = "wait",
     .help = "Wait until a group has caught up with its topics, then exit with 0.",
     .is_action = true},
};

constexpr Flag selection_flags[] = {
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "The consumer group to act on. Groups can also be given as arguments.",
     .repeats = true},
    {.name = "all-groups", .help = "Act on every consumer group."},
    {.name = "topic",
     .value = "TOPIC[:N,...]",
     .help = "The topic, or some of its partitions as in orders:0,1, for reset-offsets, "
             "delete-offsets, wait or --watch.",
     .repeats = true},
    {.name = "all-topics",
     .help =
         "With reset-offsets, reset every partition in which the group has committed an offset."},
};

constexpr Flag describe_flags[] = {
    {.name = "offsets",
     .help = "Show each partition's committed offset, log end offset and lag. This is the default "
             "of describe."},
    {.name = "members", .help = "With describe, show each member of the group."},
    {.name = "state",
     .value = "STATE,...",
     .help = "With describe, show each group's state and coordinator. With list, show the states, "
             "and list only the groups in the given states, such as stable,empty.",
     .takes_if = names_states},
    {.name = "type",
     .value = "TYPE,...",
     .help = "With list, show each group's type, and list only the groups of the given types: "
             "classic or consumer.",
     .takes_if = names_types},
    {.name = "verbose", .help = "With describe, also show epochs and partition assignments."},
    offset_lag_flag,
    {.name = "validate-regex",
     .value = "PATTERN",
     .help = "Check whether PATTERN is a regular expression to which consumers can subscribe, and "
             "do nothing else."},
    json_flag,
};

constexpr Flag following_flags[] = {
    {.name = "watch",
     .help = "With describe, keep showing one group's lag, with rates and the time to catch up."},
    {.name = "interval",
     .value = "TIME",
     .help = "How often --watch refreshes, such as 500ms or 5s. The default is 1s."},
    {.name = "max-lag",
     .value = "N",
     .help = "With wait, the total lag, in records, that counts as caught up. The default is 0."},
    {.name = "deadline",
     .value = "TIME",
     .help = "With wait, fail after a duration such as 30s, or at an ISO 8601 time. The default is "
             "to wait for ever."},
};

constexpr Flag change_flags[] = {
    execute_reset_flag,
    export_reset_flag,
    {.name = "dry-run",
     .help = "Print what would be deleted, or the new offsets of a reset, and change nothing. This "
             "is the default of reset-offsets."},
    yes_flag,
};

constexpr Flag cluster_flags[] = {
    group_timeout_flag,
    data_dir_flag,
};

Status validate_regex(const Arguments& arguments, Output& output) {
  const std::string regex = arguments.values("validate-regex").front();
  const std::optional<std::string> fault = client::fault_in_regex(regex);
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("regex").string(regex).key("error");
      fault ? json.string(*fault) : json.null();
    });
  } else {
    output.line("The regular expression `{}` is {}.", regex,
                fault ? "invalid: " + *fault : "valid");
  }
  return fault ? silent_exit() : Status();
}

Status check_flags(const Arguments& arguments) {
  for (const std::string_view flag : {"members", "offsets", "verbose", "watch"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe"}));
  }
  BECK_TRY(arguments.excludes("watch", {"members", "state", "verbose", "all-groups"}));
  BECK_TRY(arguments.excludes("wait", {"state", "type", "all-groups"}));
  BECK_TRY(arguments.needs_one_of("interval", {"watch"}));
  BECK_TRY(arguments.needs_one_of("max-lag", {"wait"}));
  BECK_TRY(arguments.needs_one_of("deadline", {"wait"}));
  if (arguments.has_any({"watch", "wait"}) && named_groups(arguments).size() != 1) {
    return usage_error("--{} takes one group", arguments.has("wait") ? "wait" : "watch");
  }
  const Arguments::Names changes = {"delete", "reset-offsets", "delete-offsets"};
  BECK_TRY(arguments.excludes("state", changes));
  BECK_TRY(arguments.excludes("type", changes));
  BECK_TRY(arguments.excludes("type", {"describe"}));
  BECK_TRY(arguments.needs_one_of("topic", {"reset-offsets", "delete-offsets", "watch", "wait"}));
  BECK_TRY(arguments.needs_one_of(
      "group", {"describe", "delete", "reset-offsets", "delete-offsets", "wait"}));
  BECK_TRY(arguments.needs_one_of("dry-run", changes));
  if (arguments.has("validate-regex") && !arguments.action().empty()) {
    return usage_error("--validate-regex cannot be used with --{}", arguments.action());
  }
  return arguments.has("describe") || arguments.has_any(changes) ? check_selection(arguments)
                                                                 : Status();
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(check_flags(arguments));
  return run_action({{"watch", watch},
                     {"wait", wait},
                     {"describe", describe},
                     {"delete", delete_groups},
                     {"reset-offsets", reset_offsets},
                     {"delete-offsets", delete_offsets},
                     {"validate-regex", validate_regex}},
                    list, arguments, output);
}

} // namespace
} // namespace groups::consumer_groups

Subcommand consumer_groups_subcommand() {
  using namespace groups::consumer_groups;
  return {
      .name = "consumer-groups",
      .script = "kafka-consumer-groups",
      .summary = "Show consumer lag, reset offsets, and list or delete groups.",
      .usage = {"[list] [--state] [--type]", "describe GROUP... [--members | --state]",
                "describe GROUP --watch", "wait GROUP [--max-lag N] [--deadline TIME]",
                "reset-offsets GROUP... --topic TOPIC --to-earliest [--execute]",
                "delete-offsets GROUP --topic TOPIC", "delete GROUP..."},
      .examples =
          {{"Show a group's lag in each partition.", "beck consumer-groups describe billing"},
           {"Make a stopped group read the last two hours again.",
            "beck consumer-groups reset-offsets billing --all-topics --by-duration 2h --execute"},
           {"Wait up to five minutes for a group to catch up.",
            "beck consumer-groups wait billing --deadline 5m"}},
      .flag_groups = {actions_group(actions),
                      {"Which groups and topics", selection_flags},
                      {"Listing and describing", describe_flags},
                      {"Watching and waiting", following_flags},
                      groups::reset_target_group(),
                      {"Making changes", change_flags},
                      connection_group(),
                      connection_group(cluster_flags)},
      .max_operands = any_number,
      .run = [](const Arguments& arguments, Output& output) {
        return run_online_or_offline(run, arguments, output,
                                     {{"delete", "delete-offsets", "execute", "watch", "wait"}});
      }};
}

} // namespace beck::cmd
