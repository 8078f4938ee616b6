#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/output.h"
#include "cmd/cli/progress.h"
#include "cmd/records/background_output.h"
#include "cmd/records/backlog_notice.h"
#include "cmd/records/console_flags.h"
#include "cmd/records/consume/job_flags.h"
#include "cmd/subcommands.h"

#include <unistd.h>

namespace beck::cmd {
namespace {

/// Java's five minutes would be a long wait for a new partition or a new match of --include.
constexpr const char* default_metadata_max_age_ms = "5000";

std::vector<Flag> consume_flags() {
  return with_console_flags({
      {.name = "topic", .value = "TOPIC", .help = "The topic to read."},
      {.name = "include", .value = "PATTERN", .help = "Read every topic whose whole name matches."},
      {.name = "partition", .letter = 'p', .value = "NUMBER", .help = "Read only this partition."},
      {.name = "offset",
       .value = "OFFSET",
       .help = "With --partition, where to start: a number, earliest or latest (the default)."},
      {.name = "from-beginning",
       .help = "Where no offset is committed, start at the oldest record instead of the end."},
      {.name = "group",
       .letter = 'g',
       .value = "GROUP",
       .help = "Share the partitions with this group's members, and commit what is printed."},
      {.name = "exit-at-end",
       .letter = 'e',
       .help = "Stop at the records that were there at the start. Unless told or committed "
               "otherwise, start at the beginning."},
      {.name = "since",
       .value = "TIME",
       .help = "Start at the first record this late: epoch milliseconds, ISO 8601, or an age such "
               "as 15m."},
      {.name = "until",
       .value = "TIME",
       .help = "Stop before the first record this late, or when that time comes."},
      {.name = "tail",
       .value = "COUNT",
       .help = "Start so many records before each partition's end."},
      {.name = "max-messages", .letter = 'n', .value = "COUNT", .help = "Stop after so many."},
      {.name = "timeout-ms", .value = "MS", .help = "Stop when no record has come for so long."},
      {.name = "isolation-level",
       .value = "LEVEL",
       .help =
           "read_committed, the default, hides open and aborted transactions. read_uncommitted, "
           "the default of Kafka's script, prints their records too."},
      data_dir_flag,
      no_progress_flag,
      {.name = "exec",
       .value = "COMMAND",
       .help = "With --group, run this through 'sh -c' for each record, and commit when it exits "
               "with 0. It gets the value on standard input, and BECK_TOPIC, BECK_PARTITION, "
               "BECK_OFFSET, BECK_TIMESTAMP, BECK_KEY, BECK_HEADERS and BECK_TRY."},
      {.name = "retries", .value = "COUNT", .help = "How often a failed command is run again."},
      {.name = "retry-delay",
       .value = "DURATION",
       .help = "The pause before each retry, such as 500ms or 2m. The default is 1s."},
      {.name = "retry-topic",
       .value = "TOPIC",
       .help = "Let records wait here for their retries, so that their partition goes on."},
      {.name = "dead-letter",
       .value = "TOPIC",
       .help = "Send a record here after its last try, instead of exiting with 1."},
      {.name = "skip-message-on-error", .help = "Go on after a record that cannot be printed."},
      {.name = "consumer.config", .value = "FILE", .replaced_by = "command-config"},
  });
}

Result<client::ConsumerSettings> settings_from(const Arguments& arguments) {
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  BECK_ASSIGN(const Properties on_command_line, arguments.properties("command-property"));
  if (arguments.has_any({"tail", "since"}) && !arguments.has_any({"group", "command-config"}) &&
      !on_command_line.contains("group.id") && properties.erase("group.id") > 0) {
    print_notice("reading without the group.id of $BECK_CLIENT_CONFIG, which --tail or --since "
                 "would move past earlier records; give -g to join that group");
  }
  BECK_TRY(merge_group(arguments, properties));
  if (properties.contains("group.id") && arguments.has("partition")) {
    return usage_error("--partition cannot be used with a group");
  }
  if (reads_history(arguments) && !arguments.has("offset")) {
    const std::string& reset = properties.emplace("auto.offset.reset", "earliest").first->second;
    if (reset != "earliest" && arguments.has("from-beginning")) {
      return usage_error("--from-beginning cannot be used with auto.offset.reset={}", reset);
    }
  }
  if (const auto level = arguments.value("isolation-level")) {
    properties["isolation.level"] = *level;
  }
  properties.insert(arguments.default_settings.begin(), arguments.default_settings.end());
  properties.emplace("client.id", "console-consumer");
  properties.emplace("metadata.max.age.ms", default_metadata_max_age_ms);
  auto settings = client::ConsumerSettings::parse(properties);
  if (!settings) {
    return usage_error("{}", settings.error().message);
  }
  settings->keeps_remaining_records = !properties.contains("auto.offset.reset");
  return settings;
}

/// Records on the terminal are their own progress. Those in an endless pipe are likely to reach it
/// too, and would be mixed up with the line.
bool wants_progress(const Arguments& arguments) {
  return !arguments.has("no-progress") && !Output::is_terminal() &&
         (!BackgroundOutput::is_pipe() || arguments.has_any({"exit-at-end", "until"}));
}

bool starts_at_end_unasked(const Arguments& arguments, const ConsumeJob& job) {
  return !arguments.has("offset") && !reads_history(arguments) &&
         job.settings.offset_reset.kind == client::OffsetReset::Kind::latest;
}

Result<ConsumeSummary> run(const Arguments& arguments, ConsumeJob job) {
  for (const std::string_view flag : {"retries", "retry-delay", "retry-topic", "dead-letter"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"exec"}));
  }
  BECK_TRY(arguments.needs_one_of("retry-topic", {"retries"}));
  std::optional<WorkerJob> worker;
  if (arguments.has("exec")) {
    BECK_ASSIGN(worker, worker_from(arguments, job));
  }
  if (starts_at_end_unasked(arguments, job)) {
    BECK_TRY(prepare_start_at_end(job, worker || ::isatty(STDERR_FILENO) != 0));
  }
  return worker ? run_worker_job(std::move(job), *worker) : run_consume_job(std::move(job));
}

Status consume(const Arguments& arguments, Output& output) {
  ConsumeJob job;
  BECK_ASSIGN(job.subscription, subscription_from(arguments));
  BECK_ASSIGN(job.formatter, formatter_from(arguments));
  BECK_ASSIGN(const auto max_records, arguments.number<int64_t>("max-messages", -1));
  job.max_records = max_records >= 0 ? *max_records : INT64_MAX;
  BECK_ASSIGN(const auto timeout_ms, arguments.number<int64_t>("timeout-ms"));
  job.idle_timeout_ms = timeout_ms >= 0 ? timeout_ms : std::nullopt;
  job.skips_bad_records = arguments.has("skip-message-on-error");
  BECK_ASSIGN(job.settings, settings_from(arguments));
  job.settings.client.local_cluster = arguments.local_cluster;
  if (arguments.local_cluster && !job.settings.group_id.empty()) {
    return usage_error("a group.id needs a running broker, and --data-dir only reads files");
  }
  job.settings.hints_at_typos = ::isatty(STDERR_FILENO) != 0;
  job.shows_progress = wants_progress(arguments);

  BECK_ASSIGN(const ConsumeSummary summary, run(arguments, std::move(job)));
  const bool has_end = arguments.has_any({"exit-at-end", "until"});
  // A signal is how an endless run is meant to end, but a copy that was cut short is not done.
  if (has_end && summary.signal != 0) {
    return silent_exit(signal_exit_status(summary.signal));
  }
  if (summary.is_output_lost) {
    return {};
  }
  // Scripts written for Kafka's look for this line.
  if (!has_end && !arguments.has("exec")) {
    std::fputs(fmt::format("Processed a total of {} messages\n", summary.records).c_str(), stderr);
  }
  if (arguments.has("enable-systest-events")) {
    output.write("shutdown_complete\n");
  }
  return {};
}

} // namespace

Subcommand consume_subcommand() {
  return {.name = "consume",
          .script = "kafka-console-consumer",
          .summary = "Print the records of topics.",
          .usage = {"TOPIC... [-e | --from-beginning] [-g GROUP] [FLAG]...",
                    "TOPIC... [--since TIME | --tail COUNT] [--until TIME] [FLAG]...",
                    "TOPIC... -g GROUP --exec COMMAND [--retries COUNT] [FLAG]...",
                    "TOPIC -p NUMBER [--offset OFFSET] [FLAG]...", "--include PATTERN [FLAG]..."},
          .flags = consume_flags(),
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(consume, arguments, output, {{"group", "exec"}, true});
          }};
}

} // namespace beck::cmd
