#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/topics/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace topics {
namespace {

constexpr Flag actions[] = {
    {.name = "list",
     .help =
         "Print the names of the topics, and on a terminal their partitions, records and sizes. "
         "This is the default action.",
     .is_action = true},
    {.name = "describe",
     .help = "Print each topic's settings, and each partition's leader, replicas and in-sync "
             "replicas (ISR).",
     .is_action = true},
    {.name = "create", .help = "Create topics.", .is_action = true},
    {.name = "alter",
     .help = "Add partitions to topics. To change a topic's settings, use 'beck configs'.",
     .is_action = true},
    {.name = "delete", .help = "Delete topics and all their records.", .is_action = true},
};

constexpr Flag selection_flags[] = {
    {.name = "topic",
     .value = "PATTERN",
     .help =
         "A topic's exact name, or a regular expression for whole names. A regular expression "
         "never alters or deletes an internal topic. Exact names can also be given as arguments."},
    {.name = "topic-id", .value = "ID", .help = "Describe the topic that has this topic id."},
    {.name = "exclude-internal",
     .help = "With list or describe, leave out internal topics, such as __consumer_offsets."},
    {.name = "if-exists",
     .help = "With describe, alter or delete, succeed even if the topic does not exist."},
};

constexpr Flag creation_flags[] = {
    {.name = "partitions",
     .value = "N",
     .help = "The number of partitions: of a new topic, or with alter the new total. The default "
             "for create is the cluster's num.partitions."},
    {.name = "replication-factor",
     .value = "N",
     .help = "The number of replicas of each partition of a new topic. The default is the "
             "cluster's default.replication.factor."},
    {.name = "replica-assignment",
     .value = "LIST",
     .help = "Choose the brokers of each partition by id: 1:2,2:3 is two partitions with two "
             "replicas each. By default the controller chooses."},
    {.name = "config",
     .value = "KEY=VALUE",
     .help =
         "Give a new topic this setting. Times and sizes may have units, as in retention.ms=7d.",
     .repeats = true},
    {.name = "if-not-exists", .help = "With create, succeed even if the topic already exists."},
};

constexpr Flag describe_flags[] = {
    {.name = "topics-with-overrides",
     .help = "Describe only the topics that override a default setting, without their partitions."},
    {.name = "under-replicated-partitions",
     .help = "Describe only the partitions that have a replica out of sync."},
    {.name = "unavailable-partitions", .help = "Describe only the partitions that have no leader."},
    {.name = "under-min-isr-partitions",
     .help =
         "Describe only the partitions that have fewer in-sync replicas than min.insync.replicas."},
    {.name = "at-min-isr-partitions",
     .help =
         "Describe only the partitions that have exactly min.insync.replicas in-sync replicas."},
    {.name = "partition-size-limit-per-response",
     .value = "N",
     .help = "Ask the broker about at most N partitions in each request. The default is 2000."},
};

constexpr Flag deletion_flags[] = {
    dry_run_flag,
    yes_flag,
};

constexpr Flag offline_flags[] = {
    data_dir_flag,
};

constexpr Flag old_flags[] = {
    {.name = "delete-config",
     .value = "KEY",
     .help = "Accepted and ignored. To remove a topic's setting, use 'beck configs'.",
     .repeats = true},
};

Status check_flags(const Arguments& arguments) {
  if (arguments.has("alter") && arguments.has("config")) {
    return usage_error("--alter only adds partitions; change settings with 'beck configs'");
  }
  for (const std::string_view flag : {"config", "replication-factor", "if-not-exists"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"create"}));
  }
  for (const std::string_view flag : {"partitions", "replica-assignment"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"create", "alter"}));
  }
  for (const std::string_view flag : {"under-replicated-partitions", "unavailable-partitions",
                                      "under-min-isr-partitions", "at-min-isr-partitions"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe"}));
    BECK_TRY(arguments.excludes(flag, {"topics-with-overrides"}));
  }
  BECK_TRY(arguments.needs_one_of("topics-with-overrides", {"describe"}));
  BECK_TRY(arguments.needs_one_of("if-exists", {"alter", "delete", "describe"}));
  BECK_TRY(arguments.excludes("exclude-internal", {"create", "alter", "delete"}));
  BECK_TRY(arguments.needs_one_of("alter", {"partitions"}));
  BECK_TRY(arguments.needs_one_of("dry-run", {"delete"}));
  if (!names_topics(arguments) && arguments.has_any({"create", "alter", "delete"})) {
    return usage_error("name the topic to {}", arguments.action());
  }
  return names_topics(arguments) ? Status()
                                 : arguments.needs_one_of("if-exists", {"topic", "topic-id"});
}

Status list(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  Failures failures(output);
  BECK_ASSIGN(const client::Topics topics, select_topics(*admin, arguments, failures));
  const bool as_json = arguments.has("json");
  if (!as_json && output.window_width()) {
    print_overview(*admin, topics, output);
    return failures.status();
  }
  for (const auto& [name, topic] : topics) {
    if (!as_json) {
      output.line("{}", name);
      continue;
    }
    output.json_line([&topic = topic](JsonWriter& json) {
      json.key("topic").string(topic.name).key("id").string(topic.id.to_string());
      json.key("internal").boolean(topic.is_internal);
      json.key("partition_count").number(std::ssize(topic.partitions));
    });
  }
  if (topics.empty() && !as_json) {
    output.write("\n"); // As Kafka's script does.
  }
  return failures.status();
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(check_flags(arguments));
  if (arguments.has("delete-config")) {
    output.notice("--delete-config has no effect; use 'beck configs --alter --delete-config'");
  }
  if (arguments.has("create")) {
    return create(arguments, output);
  }
  if (arguments.has("alter")) {
    return alter(arguments, output);
  }
  if (arguments.has("delete")) {
    return remove(arguments, output);
  }
  return is_listing(arguments) ? list(arguments, output) : describe(arguments, output);
}

} // namespace
} // namespace topics

Subcommand topics_subcommand() {
  using namespace topics;
  return {.name = "topics",
          .script = "kafka-topics",
          .summary = "List, describe, create and delete topics, and add partitions.",
          .usage = {"[list]", "describe [TOPIC]...",
                    "create TOPIC... [--partitions N] [--config KEY=VALUE]...",
                    "alter TOPIC... --partitions N", "delete TOPIC... [--dry-run] [--yes]"},
          .examples = {{"Create a topic with three partitions that keeps records for a day.",
                        "beck topics create orders --partitions 3 --config retention.ms=1d"},
                       {"Show a topic's settings, leaders and replicas.",
                        "beck topics describe orders"},
                       {"Delete every topic whose name starts with test-.",
                        "beck topics delete --topic 'test-.*'"}},
          .flag_groups = {actions_group(actions),
                          {"Which topics", selection_flags},
                          {"Creating and altering", creation_flags},
                          {"Describing", describe_flags},
                          {"Deleting", deletion_flags},
                          json_output_group(),
                          connection_group(),
                          connection_group(offline_flags),
                          old_spellings_group(old_flags)},
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(topics::run, arguments, output,
                                         {{"create", "alter", "delete"}});
          }};
}

} // namespace beck::cmd
