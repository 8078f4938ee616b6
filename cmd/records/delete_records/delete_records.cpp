#include "client/admin/delete_records.h"

#include "client/admin/partition_filter.h"
#include "client/admin/unlisted_topic.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/failures.h"
#include "cmd/cli/time_flag.h"
#include "cmd/records/delete_records/losses.h"
#include "cmd/records/delete_records/offsets_file.h"
#include "cmd/subcommands.h"
#include "inspect/directory_lock.h"
#include "inspect/record_deletion.h"

namespace beck::cmd {
namespace {

using client::ListedOffsets;
using client::Offsets;

constexpr Flag deletion_flags[] = {
    {.name = "before-offset",
     .value = "N",
     .help = "Delete the topic's records before offset N. An N of -1 deletes all records."},
    {.name = "before-time",
     .value = "TIME",
     .help = "Delete the topic's records before the first one whose timestamp is TIME or later. "
             "TIME is epoch milliseconds, ISO 8601, or an age such as 7d."},
    {.name = "partitions",
     .letter = 'p',
     .value = "N,...",
     .help = "Delete only from the partitions with these numbers. The default is all partitions of "
             "the topic."},
    {.name = "offset-json-file",
     .value = "FILE",
     .help =
         "Read each partition's new start offset from a JSON file: {\"partitions\": [{\"topic\": "
         "\"orders\", \"partition\": 0, \"offset\": 17}]}. The offset -1 deletes all records."},
    {.name = "data-dir",
     .value = "DIR",
     .help = "Delete from this data directory of a stopped broker, instead of asking a running "
             "broker. Give each of the broker's directories.",
     .repeats = true},
};

constexpr Flag confirmation_flags[] = {
    dry_run_flag,
    yes_flag,
    json_flag,
};

/// What the operand and its flags ask for.
struct DeletionTarget {
  std::string topic;
  std::vector<int32_t> partitions;
  Offset offset;
  std::optional<int64_t> time_ms;
};

Result<DeletionTarget> read_target(const Arguments& arguments) {
  DeletionTarget target{arguments.operands().front()};
  const auto partitions = client::parse_partition_list(arguments.value("partitions").value_or(""));
  if (!partitions || (partitions->empty() && arguments.has("partitions"))) {
    return usage_error("--partitions takes numbers such as 0,2, not '{}'",
                       *arguments.value("partitions"));
  }
  target.partitions = *partitions;
  BECK_ASSIGN(const auto offset, arguments.number<int64_t>("before-offset", -1));
  target.offset = Offset(offset.value_or(-1));
  if (const auto text = arguments.value("before-time")) {
    target.time_ms = parse_time_flag("before-time", *text, wall_clock_ms());
    if (!target.time_ms || *target.time_ms < 0) {
      return usage_error(
          "--before-time takes epoch milliseconds, an ISO 8601 time or an age such as 7d, not '{}'",
          *text);
    }
  }
  return target;
}

Result<Offsets> resolve(const DeletionTarget& target, client::Admin& admin) {
  BECK_ASSIGN(const client::Topics topics, client::list_topics(admin));
  if (!topics.contains(target.topic)) {
    return client::why_unlisted(admin, target.topic, topics);
  }
  client::Partitions partitions;
  for (const int32_t index : target.partitions) {
    partitions.insert({target.topic, index});
  }
  for (size_t index = 0;
       target.partitions.empty() && index < topics.at(target.topic).partitions.size(); ++index) {
    partitions.insert({target.topic, static_cast<int32_t>(index)});
  }
  Offsets offsets;
  if (!target.time_ms) {
    for (const TopicPartition& name : partitions) {
      offsets[name] = target.offset;
    }
    return offsets;
  }
  // The ends are taken first, so that a record that arrives meanwhile is not deleted.
  BECK_ASSIGN(offsets, client::list_all_offsets(admin, partitions, protocol::offset_query::latest));
  BECK_ASSIGN(const Offsets at_time, client::list_all_offsets(admin, partitions, *target.time_ms));
  for (const auto& [name, offset] : at_time) {
    offsets[name] = offset.is_set() ? offset : offsets[name];
  }
  return offsets;
}

Result<ListedOffsets> delete_offline(const std::vector<std::string>& directories,
                                     const Offsets& before) {
  BECK_ASSIGN(const auto paths, inspect::Survey::check_paths(directories));
  BECK_ASSIGN(const auto lock, inspect::DirectoryLock::take(paths));
  BECK_ASSIGN(const auto survey, inspect::Survey::take(paths, true));
  ListedOffsets outcome;
  for (const auto& [name, offset] : before) {
    if (const auto start = inspect::delete_records(survey, name, offset)) {
      outcome.offsets[name] = *start;
    } else {
      outcome.failures[name] = start.error();
    }
  }
  return outcome;
}

void print(const TopicPartition& name, const ListedOffsets& outcome, bool as_json, Output& output) {
  const auto failed = outcome.failures.find(name);
  const Error* error = failed == outcome.failures.end() ? nullptr : &failed->second;
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("topic")
          .string(name.topic)
          .key("partition")
          .number(name.partition)
          .key("low_watermark");
      error != nullptr ? json.null()
                             .key("error")
                             .string(error_name(error->code))
                             .key("message")
                             .string(error->message)
                       : json.number(outcome.offsets.at(name).value).key("error").null();
    });
  } else if (error != nullptr) {
    output.line("partition: {}\terror: {} ({})", name, error_name(error->code), error->message);
  } else {
    output.line("partition: {}\tlow_watermark: {}", name, outcome.offsets.at(name));
  }
}

Status delete_records(const Arguments& arguments, Output& output) {
  const auto path = arguments.value("offset-json-file");
  BECK_ASSIGN(const DeletionTarget target,
              path ? Result<DeletionTarget>(DeletionTarget()) : read_target(arguments));
  BECK_ASSIGN(Offsets before, path ? read_offsets_file(*path) : Result<Offsets>(Offsets()));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  if (!path) {
    BECK_ASSIGN(before, resolve(target, *admin));
  }
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  const RecordLosses plan = find_record_losses(*admin, before);
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(list_losses(plan.losses)));
  if (!goes_ahead) {
    Failures failures(output);
    for (const auto& [name, refusal] : plan.refusals) {
      failures.add(refusal.within(fmt::format("cannot delete records of {}", name)));
    }
    return failures.status();
  }
  ListedOffsets outcome;
  if (arguments.has("data-dir")) {
    BECK_ASSIGN(outcome, delete_offline(arguments.values("data-dir"), before));
  } else if (destruction.has_preview()) {
    outcome = client::delete_records(*admin, plan.narrow(before));
    outcome.failures.insert(plan.refusals.begin(), plan.refusals.end());
  } else {
    outcome = client::delete_records(*admin, before);
  }
  for (const auto& [name, loss] : plan.losses) {
    if (!outcome.failures.contains(name)) {
      destruction.report(loss);
    }
  }
  if (!arguments.has("json")) {
    output.write("Executing records delete operation\nRecords delete operation completed:\n");
  }
  for (const auto& [name, offset] : before) {
    print(name, outcome, arguments.has("json"), output);
  }
  return outcome.failures.empty() ? Status() : silent_exit();
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.at_most_one_of({"offset-json-file", "before-offset", "before-time"}));
  BECK_TRY(arguments.excludes("offset-json-file", {"partitions"}));
  const bool has_file = arguments.has("offset-json-file");
  if (has_file == !arguments.operands().empty() ||
      (!has_file && !arguments.has_any({"before-offset", "before-time"}))) {
    return usage_error(
        "give either --offset-json-file, or a topic with --before-offset or --before-time");
  }
  return run_online_or_offline(delete_records, arguments, output, {});
}

} // namespace

Subcommand delete_records_subcommand() {
  return {.name = "delete-records",
          .script = "kafka-delete-records",
          .summary = "Delete the oldest records of partitions, through a broker or from its files.",
          .usage = {"TOPIC [-p N,...] (--before-offset N | --before-time TIME)",
                    "--offset-json-file FILE [--data-dir DIR]"},
          .examples =
              {{"Delete the records that are more than a week old.",
                "beck delete-records orders --before-time 7d"},
               {"Free space on a stopped broker.",
                "beck delete-records orders -p 2 --before-offset 1000 --data-dir /var/lib/kafka"},
               {"Delete up to the offsets in a file, as Kafka's script does.",
                "beck delete-records --offset-json-file offsets.json"}},
          .flag_groups = {{"What to delete", deletion_flags},
                          {"Confirmation and output", confirmation_flags},
                          connection_group()},
          .max_operands = 1,
          .run = run};
}

} // namespace beck::cmd
