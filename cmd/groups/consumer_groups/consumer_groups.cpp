#include "client/admin/topic_filter.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/groups/any_kind.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace consumer_groups {
namespace {

bool names_states(std::string_view word) {
  return parse_choices(word, client::consumer_group_states).has_value();
}

bool names_types(std::string_view word) {
  return parse_choices(word, client::consumer_group_types).has_value();
}

constexpr Flag first_flags[] = {
    {.name = "list", .help = "Print the groups' names. This is the default.", .is_action = true},
    {.name = "describe", .help = "Print offsets and lag, members or state.", .is_action = true},
    {.name = "delete", .help = "Delete groups that have no members.", .is_action = true},
    {.name = "reset-offsets",
     .help = "Move the offsets of groups that have no members.",
     .is_action = true},
    {.name = "delete-offsets", .help = "Forget a group's offsets in topics.", .is_action = true},
    {.name = "wait", .help = "End once a group has caught up.", .is_action = true},
    {.name = "group", .letter = 'g', .value = "GROUP", .help = "A group.", .repeats = true},
    {.name = "all-groups", .help = "Every consumer group."},
    {.name = "offsets", .help = "Describe each partition's offset and lag. This is the default."},
    {.name = "members", .help = "Describe each member."},
    {.name = "state",
     .value = "STATE,...",
     .help = "Show each group's state, and list only those in these states.",
     .takes_if = names_states},
    {.name = "type",
     .value = "TYPE,...",
     .help = "Show each listed group's type, and list only these: classic, consumer.",
     .takes_if = names_types},
    {.name = "watch",
     .help = "Keep describing one group's lag, with rates and the time to catch up."},
    {.name = "interval", .value = "TIME", .help = "How often --watch looks; 1s by default."},
    {.name = "max-lag",
     .value = "N",
     .help = "The total lag that counts as caught up; 0 by default."},
    {.name = "deadline",
     .value = "TIME",
     .help = "When to give up waiting and fail: after a time such as 30s, or at an ISO 8601 time."},
    offset_lag_flag,
    {.name = "verbose", .help = "Describe epochs and assignments too."},
    {.name = "topic",
     .value = "TOPIC[:N,...]",
     .help = "Whose offsets to reset, delete, watch or wait for.",
     .repeats = true},
    {.name = "all-topics", .help = "Reset every offset that the group has committed."},
};

constexpr Flag last_flags[] = {
    {.name = "dry-run",
     .help =
         "Only say what would be deleted, or print a reset's new offsets, which is its default."},
    yes_flag,
    {.name = "execute", .help = "Commit the new offsets."},
    {.name = "export", .help = "Print the new offsets as CSV."},
    {.name = "validate-regex",
     .value = "PATTERN",
     .help = "Only check that consumers could subscribe to this pattern."},
    {.name = "timeout", .value = "MS", .help = "How long to keep trying each request."},
    data_dir_flag,
    json_flag,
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
} // namespace consumer_groups

Subcommand consumer_groups_subcommand() {
  return {
      .name = "consumer-groups",
      .script = "kafka-consumer-groups",
      .summary = "List, describe and delete consumer groups, and move their offsets.",
      .usage = {"[list] [--state] [--type]", "describe GROUP... [--members | --state]",
                "describe GROUP --watch", "wait GROUP [--max-lag N] [--deadline TIME]",
                "reset-offsets GROUP... --topic TOPIC --to-earliest [--execute]",
                "delete-offsets GROUP --topic TOPIC", "delete GROUP..."},
      .flags = with_client_flags(consumer_groups::with_reset_targets(consumer_groups::first_flags,
                                                                     consumer_groups::last_flags)),
      .max_operands = any_number,
      .run = [](const Arguments& arguments, Output& output) {
        return run_online_or_offline(consumer_groups::run, arguments, output,
                                     {{"delete", "delete-offsets", "execute", "watch", "wait"}});
      }};
}

} // namespace beck::cmd
