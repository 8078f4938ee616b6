#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cluster/configs/entity.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace configs {
namespace {

constexpr Flag actions[] = {
    {.name = "describe",
     .help =
         "Print the settings that have been set on a topic, broker, group, user or other entity.",
     .is_action = true},
    {.name = "alter",
     .help = "Set and remove some settings of an entity, and leave its other settings as they are.",
     .is_action = true},
};

constexpr Flag entity_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "Select this topic's settings. The topic can also be given as an argument."},
    {.name = "group", .letter = 'g', .value = "GROUP", .help = "Select this group's settings."},
    {.name = "broker",
     .value = "ID",
     .help = "Select the dynamic settings of the broker with this node.id."},
    {.name = "broker-defaults", .help = "Select the dynamic settings that apply to all brokers."},
    {.name = "broker-logger",
     .value = "ID",
     .help = "Select the log levels of the broker with this node.id."},
    {.name = "user", .value = "NAME", .help = "Select this user's quotas and SCRAM credentials."},
    {.name = "user-defaults",
     .help = "Select the default quotas, for users that have none of their own."},
    {.name = "client",
     .value = "ID",
     .help = "Select the quotas of this client.id, alone or together with --user."},
    {.name = "client-defaults",
     .help = "Select the default quotas, for client ids that have none of their own."},
    {.name = "ip", .value = "ADDRESS", .help = "Select the connection quota of this IP address."},
    {.name = "ip-defaults",
     .help = "Select the default connection quota, for IP addresses that have none of their own."},
    {.name = "client-metrics",
     .value = "NAME",
     .help = "Select this subscription to client metrics."},
    {.name = "entity-type",
     .value = "TYPE",
     .help = "Select by type: topics, groups, brokers, broker-loggers, users, clients, ips or "
             "client-metrics. Without --entity-name, describe shows every entity of the type.",
     .repeats = true,
     .choices = "topics,groups,brokers,broker-loggers,users,clients,ips,client-metrics"},
    {.name = "entity-name",
     .value = "NAME",
     .help = "The name of the topic, broker or other entity of --entity-type.",
     .repeats = true},
    {.name = "entity-default",
     .help = "Select the defaults of --entity-type, in place of an --entity-name."},
};

constexpr Flag alter_flags[] = {
    {.name = "add-config",
     .value = "KEY=VALUE,...",
     .help = "The settings to set. Put a value that has commas in brackets: "
             "cleanup.policy=[compact,delete]. Times and sizes may have units: retention.ms=7d, "
             "retention.bytes=10GiB."},
    {.name = "add-config-file",
     .value = "FILE",
     .help = "Read the settings to set from this .properties file."},
    {.name = "delete-config",
     .value = "KEY,...",
     .help = "The settings to remove, so that their defaults apply again.",
     .repeats = true},
    dry_run_flag,
    yes_flag,
};

constexpr Flag output_flags[] = {
    {.name = "all", .help = "With describe, also print inherited and default settings."},
    json_flag,
};

constexpr Flag endpoint_choice_flags[] = {
    bootstrap_controller_flag,
    data_dir_flag,
};

void report_change(const Entity& entity, bool as_json, Output& output) {
  const std::string name = entity.name.value_or("");
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("entity_type").string(entity.type->plural).key("entity_name").string(name);
      json.key("change").string("altered");
    });
  } else if (name.empty()) {
    output.line("Completed updating default config for {} in the cluster.", entity.type->plural);
  } else {
    output.line("Completed updating config for {} {}.", entity.type->singular(), name);
  }
}

Status confirm_and_alter(client::Admin& admin, const Entities& entities,
                         const client::ConfigChanges& changes, const Arguments& arguments,
                         Output& output) {
  BECK_ASSIGN(const auto destruction, Destruction::begin(admin, arguments, output));
  if (destruction.has_preview()) {
    BECK_TRY(alter(admin, entities, changes, true));
  }
  const Losses losses = losses_of(admin, entities.front(), changes);
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (!goes_ahead) {
    return {};
  }
  BECK_TRY(alter(admin, entities, changes, false));
  destruction.report(losses);
  report_change(entities.front(), arguments.has("json"), output);
  return {};
}

Status run(const Arguments& arguments, Output& output) {
  if (arguments.action().empty()) {
    return usage_error("say what to do: describe or alter");
  }
  const Arguments::Names edits = {"add-config", "add-config-file", "delete-config"};
  BECK_TRY(arguments.excludes("describe", edits));
  BECK_TRY(arguments.needs_one_of("alter", edits));
  BECK_TRY(arguments.needs_one_of("dry-run", {"alter"}));
  BECK_TRY(arguments.at_most_one_of({"add-config", "add-config-file"}));
  BECK_TRY(arguments.at_most_one_of({"bootstrap-server", "bootstrap-controller"}));
  BECK_ASSIGN(const Entities entities, read_entities(arguments));
  BECK_ASSIGN(const client::ConfigChanges changes, read_changes(arguments));
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  if (arguments.has("describe")) {
    return describe(*admin, entities, arguments, output);
  }
  return confirm_and_alter(*admin, entities, changes, arguments, output);
}

} // namespace
} // namespace configs

Subcommand configs_subcommand() {
  using namespace configs;
  return {
      .name = "configs",
      .script = "kafka-configs",
      .summary = "Show and change topic, broker and group settings, and quotas.",
      .usage = {"describe TOPIC [--all]",
                "alter TOPIC --add-config KEY=VALUE,... [--dry-run] [--yes]",
                "describe --entity-type TYPE [NAME]"},
      .examples = {{"Show all of a topic's settings, including the defaults.",
                    "beck configs describe orders --all"},
                   {"Keep a topic's records for a week.",
                    "beck configs alter orders --add-config retention.ms=7d"},
                   {"Set a value that has a comma in it.",
                    "beck configs alter orders --add-config 'cleanup.policy=[compact,delete]'"}},
      .flag_groups = {actions_group(actions),
                      {"Whose settings", entity_flags},
                      {"Altering", alter_flags},
                      {"Output", output_flags},
                      connection_group(),
                      connection_group(endpoint_choice_flags)},
      .max_operands = 1,
      .run = [](const Arguments& arguments, Output& output) {
        return run_online_or_offline(configs::run, arguments, output,
                                     {{"alter", "bootstrap-controller"}});
      }};
}

} // namespace beck::cmd
