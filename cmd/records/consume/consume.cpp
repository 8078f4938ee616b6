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

constexpr Flag source_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic to read. Topics can also be given as arguments."},
    {.name = "include",
     .value = "PATTERN",
     .help = "Read every topic whose whole name matches this regular expression."},
    {.name = "partition",
     .letter = 'p',
     .value = "NUMBER",
     .help = "Read only this partition, without a consumer group. The default is all partitions."},
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "Join this consumer group: share the partitions with its members, start at its "
             "committed offsets, and commit what is printed. By default no group is joined and "
             "nothing is committed."},
    {.name = "isolation-level",
     .value = "LEVEL",
     .help = "read_committed, the default, hides the records of open and aborted transactions. "
             "read_uncommitted, the default of kafka-console-consumer.sh, prints them too."},
    data_dir_flag,
};

constexpr Flag start_flags[] = {
    {.name = "from-beginning",
     .help = "Start at the oldest record of each partition that has no committed offset. By "
             "default only new records are printed."},
    {.name = "since",
     .value = "TIME",
     .help = "Start at the first record whose timestamp is TIME or later. TIME is epoch "
             "milliseconds, ISO 8601, or an age such as 15m."},
    {.name = "tail",
     .value = "COUNT",
     .help = "Start COUNT records before the end of each partition."},
    {.name = "offset",
     .value = "OFFSET",
     .help = "Start the partition of --partition at this offset: a number, earliest or latest. The "
             "default is latest, or earliest with --exit-at-end or --until."},
};

constexpr Flag stop_flags[] = {
    {.name = "exit-at-end",
     .letter = 'e',
     .help = "Exit after the last record that existed when the command started. Reading starts at "
             "the oldest record, unless a flag or a committed offset says otherwise."},
    {.name = "until",
     .value = "TIME",
     .help = "Stop before the first record whose timestamp is TIME or later, or when the clock "
             "reaches TIME. TIME is epoch milliseconds, ISO 8601, or an age such as 15m."},
    {.name = "max-messages",
     .letter = 'n',
     .value = "COUNT",
     .help = "Exit after COUNT records. The default is no limit."},
    {.name = "timeout-ms",
     .value = "MS",
     .help =
         "Exit when no record has arrived for MS milliseconds. The default is to wait for ever."},
};

constexpr Flag exec_flags[] = {
    {.name = "exec",
     .value = "COMMAND",
     .help = "Run COMMAND with 'sh -c' for each record, and commit the record when COMMAND exits "
             "with 0. Needs --group. COMMAND gets the value on standard input, and the variables "
             "BECK_TOPIC, BECK_PARTITION, BECK_OFFSET, BECK_TIMESTAMP, BECK_KEY, BECK_HEADERS and "
             "BECK_TRY."},
    {.name = "retries",
     .value = "COUNT",
     .help = "Retry a failed --exec command up to COUNT times for each record. The default is 0."},
    {.name = "retry-delay",
     .value = "DURATION",
     .help = "Wait this long before each retry of the --exec command, such as 500ms or 2m. The "
             "default is 1s."},
    {.name = "retry-topic",
     .value = "TOPIC",
     .help = "Move a failed record to TOPIC to wait for its retry, so that the records behind it "
             "are not held up. Needs --retries."},
    {.name = "dead-letter",
     .value = "TOPIC",
     .help = "Send a record to this dead-letter topic when its last try fails. By default beck "
             "exits with 1."},
};

constexpr Flag reporting_flags[] = {
    {.name = "skip-message-on-error",
     .help = "Skip a record that cannot be deserialized or formatted, instead of exiting."},
    no_progress_flag,
};

constexpr Flag old_consume_flags[] = {
    {.name = "consumer.config", .value = "FILE", .replaced_by = "command-config"},
};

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
  return {
      .name = "consume",
      .script = "kafka-console-consumer",
      .summary = "Print the records of topics.",
      .usage = {"TOPIC... [-e | --from-beginning] [-g GROUP] [FLAG]...",
                "TOPIC... [--since TIME | --tail COUNT] [--until TIME] [FLAG]...",
                "TOPIC... -g GROUP --exec COMMAND [--retries COUNT] [FLAG]...",
                "TOPIC -p NUMBER [--offset OFFSET] [FLAG]...", "--include PATTERN [FLAG]..."},
      .examples = {{"Print new records as they arrive.", "beck consume orders"},
                   {"Print all records with their keys, and exit.", "beck consume orders -e -K:"},
                   {"Print the last 15 minutes, with partitions and offsets.",
                    R"(beck consume orders --since 15m -f '%p %o %s\n')"},
                   {"Run a command for each record, as a member of a consumer group.",
                    "beck consume orders -g billing --exec ./charge --dead-letter failed"}},
      .flag_groups = {{"What to read", source_flags},
                      {"Where to start", start_flags},
                      {"When to stop", stop_flags},
                      record_output_group(),
                      {"Running a command for each record", exec_flags},
                      {"Errors and progress", reporting_flags},
                      connection_group(),
                      formatter_group(),
                      old_spellings_group(old_consume_flags),
                      old_console_spellings_group()},
      .max_operands = any_number,
      .run = [](const Arguments& arguments, Output& output) {
        return run_online_or_offline(consume, arguments, output, {{"group", "exec"}, true});
      }};
}

} // namespace beck::cmd
