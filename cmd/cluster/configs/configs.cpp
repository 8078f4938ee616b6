#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cluster/configs/entity.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace configs {
namespace {

constexpr Flag flags[] = {
    {.name = "describe", .help = "Print the settings that were made.", .is_action = true},
    {.name = "alter", .help = "Set and remove settings, and leave the rest.", .is_action = true},
    {.name = "all", .help = "Describe inherited and default settings too."},
    {.name = "add-config",
     .value = "KEY=VALUE,...",
     .help = "What to set. Brackets keep a value's commas: cleanup.policy=[compact,delete]. Times "
             "and sizes may have units: retention.ms=7d, retention.bytes=10GiB."},
    {.name = "add-config-file", .value = "FILE", .help = "What to set, as a .properties file."},
    {.name = "delete-config", .value = "KEY,...", .help = "What to remove.", .repeats = true},
    {.name = "topic", .value = "TOPIC", .help = "A topic."},
    {.name = "group", .letter = 'g', .value = "GROUP", .help = "A group."},
    {.name = "broker", .value = "ID", .help = "A broker."},
    {.name = "broker-defaults", .help = "All brokers."},
    {.name = "broker-logger", .value = "ID", .help = "A broker's log levels."},
    {.name = "user", .value = "NAME", .help = "A user's quotas and SCRAM credentials."},
    {.name = "user-defaults", .help = "The quotas of users that have none of their own."},
    {.name = "client", .value = "ID", .help = "The quotas of a client id, alone or with a user."},
    {.name = "client-defaults", .help = "The quotas of client ids that have none of their own."},
    {.name = "ip", .value = "ADDRESS", .help = "An address's connection quota."},
    {.name = "ip-defaults", .help = "The quota of addresses that have none of their own."},
    {.name = "client-metrics", .value = "NAME", .help = "A subscription to clients' metrics."},
    {.name = "entity-type",
     .value = "TYPE",
     .help = "The long way to say those: topics, groups, brokers, broker-loggers, users, clients, "
             "ips or client-metrics. Without a name it describes all of the type.",
     .repeats = true},
    {.name = "entity-name", .value = "NAME", .help = "The name for a type.", .repeats = true},
    {.name = "entity-default", .help = "In place of a name, the type's defaults."},
    dry_run_flag,
    yes_flag,
    bootstrap_controller_flag,
    data_dir_flag,
    json_flag,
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
  return {.name = "configs",
          .script = "kafka-configs",
          .summary = "Describe and change the settings of topics, brokers, groups and clients.",
          .usage = {"describe TOPIC [--all]",
                    "alter TOPIC --add-config KEY=VALUE,... [--dry-run] [--yes]",
                    "describe --entity-type TYPE [NAME]"},
          .flags = with_client_flags({std::begin(configs::flags), std::end(configs::flags)}),
          .max_operands = 1,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(configs::run, arguments, output,
                                         {{"alter", "bootstrap-controller"}});
          }};
}

} // namespace beck::cmd
