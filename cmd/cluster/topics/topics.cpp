#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/topics/actions.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace topics {
namespace {

constexpr Flag flags[] = {
    {.name = "list", .help = "Print the topics' names. This is the default.", .is_action = true},
    {.name = "describe", .help = "Print settings, leaders and replicas.", .is_action = true},
    {.name = "create", .help = "Create topics.", .is_action = true},
    {.name = "alter", .help = "Add partitions to topics.", .is_action = true},
    {.name = "delete", .help = "Delete topics and their records.", .is_action = true},
    {.name = "topic",
     .value = "PATTERN",
     .help = "A regular expression for whole names, or a topic's exact name. A pattern never "
             "alters or deletes an internal topic."},
    {.name = "topic-id", .value = "ID", .help = "Describe the topic that has this id."},
    {.name = "partitions", .value = "N", .help = "How many partitions a topic is to have in all."},
    {.name = "replication-factor", .value = "N", .help = "How many copies of each partition."},
    {.name = "replica-assignment",
     .value = "LIST",
     .help = "The brokers of each partition: 1:2,2:3 is two partitions with two replicas each."},
    {.name = "config",
     .value = "KEY=VALUE",
     .help = "A setting of a new topic. Times and sizes may have units: retention.ms=7d.",
     .repeats = true},
    {.name = "if-exists", .help = "A missing topic is no error."},
    {.name = "if-not-exists", .help = "An existing topic is no error."},
    {.name = "exclude-internal", .help = "Leave out the cluster's own topics."},
    {.name = "topics-with-overrides",
     .help = "Describe only topics with a setting that is not the default, and no partitions."},
    {.name = "under-replicated-partitions",
     .help = "Describe only partitions with a replica that is out of sync."},
    {.name = "unavailable-partitions", .help = "Describe only partitions without a leader."},
    {.name = "under-min-isr-partitions",
     .help = "Describe only partitions with fewer replicas in sync than min.insync.replicas."},
    {.name = "at-min-isr-partitions", .help = "The same for exactly that many."},
    {.name = "partition-size-limit-per-response",
     .value = "N",
     .help = "Ask about at most N partitions at a time. The default is 2000."},
    {.name = "delete-config", .value = "KEY", .help = "Has no effect.", .repeats = true},
    dry_run_flag,
    yes_flag,
    data_dir_flag,
    json_flag,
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
  return {.name = "topics",
          .script = "kafka-topics",
          .summary = "List, describe, create, grow and delete topics.",
          .usage = {"[list]", "describe [TOPIC]...",
                    "create TOPIC... [--partitions N] [--config KEY=VALUE]...",
                    "alter TOPIC... --partitions N", "delete TOPIC... [--dry-run] [--yes]"},
          .flags = with_client_flags({std::begin(topics::flags), std::end(topics::flags)}),
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(topics::run, arguments, output,
                                         {{"create", "alter", "delete"}});
          }};
}

} // namespace beck::cmd
