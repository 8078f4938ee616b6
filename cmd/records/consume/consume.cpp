#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/output.h"
#include "cmd/cli/progress.h"
#include "cmd/records/console_flags.h"
#include "cmd/records/consume/job_flags.h"
#include "cmd/records/worker_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/consume/print_job.h"
#include "pipeline/consume/start_at_end.h"
#include "pipeline/output/background_output.h"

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
             "read_uncommitted, the default of kafka-console-consumer.sh, prints them too.",
     .choices = "read_committed,read_uncommitted"},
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
     .help = "Start each partition, or that of --partition, at this offset: a number, earliest or "
             "latest. The default is latest, or earliest with --exit-at-end or --until.",
     .choices = "earliest,latest"},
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
    max_messages_flag,
    idle_timeout_flag,
};

constexpr Flag order_flags[] = {
    {.name = "latest",
     .help = "Print only the last record of each key, without deleted keys, in the order of the "
             "keys. The other flags choose among those. It implies --exit-at-end."},
    {.name = "sort",
     .help = "Merge the partitions by timestamp. Each partition keeps its own order. By default "
             "records are printed as they arrive."},
};

constexpr Flag retry_topic_flags[] = {
    {.name = "retry-topic",
     .value = "TOPIC",
     .help = "Move a failed record to TOPIC to wait for its retry, so that the records behind it "
             "are not held up. Needs --retries."},
};

constexpr Flag reporting_flags[] = {
    {.name = "skip-message-on-error",
     .help = "Skip a record that cannot be deserialized or formatted, instead of exiting."},
    no_progress_flag,
};

constexpr Flag old_consume_flags[] = {
    {.name = "consumer.config", .value = "FILE", .replaced_by = "command-config"},
};

Result<client::ConsumerSettings> settings_from(const Arguments& arguments, Properties properties) {
  BECK_TRY(merge_group(arguments, properties,
                       arguments.has_any({"tail", "since", "latest", "sort"}) ||
                           (arguments.has("offset") && !arguments.has("partition"))));
  for (const std::string_view flag : {"partition", "offset", "latest", "sort"}) {
    if (properties.contains("group.id") && arguments.has(flag)) {
      return usage_error("--{} cannot be used with a group", flag);
    }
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
  add_default_settings(
      arguments,
      {{"client.id", "console-consumer"}, {"metadata.max.age.ms", default_metadata_max_age_ms}},
      properties);
  auto settings = client::ConsumerSettings::parse(properties);
  if (!settings) {
    return usage_error("{}", settings.error().message);
  }
  settings->commits = settings->commits && !is_counting(arguments);
  settings->keeps_remaining_records = !properties.contains("auto.offset.reset");
  return settings;
}

/// Records on the terminal are their own progress. Those in an endless pipe are likely to reach it
/// too, and would be mixed up with the line.
bool wants_progress(const Arguments& arguments, const client::Bounds& bounds) {
  return !arguments.has("no-progress") && (!Output::is_terminal() || is_counting(arguments)) &&
         (!pipeline::BackgroundOutput::is_pipe() || bounds.has_end());
}

bool starts_at_end_unasked(const Arguments& arguments, const pipeline::ConsumerSource& source) {
  return !arguments.has("offset") && !reads_history(arguments) &&
         source.settings.offset_reset.kind == client::OffsetReset::Kind::latest;
}

Result<pipeline::ReadSummary> run(const Arguments& arguments, pipeline::ConsumerSource source,
                                  RecordPresentation& presentation) {
  BECK_ASSIGN(auto worker, worker_from(arguments, source));
  if (worker) {
    worker->decoder = presentation.decoder.get();
  }
  if (!source.settings.group_id.empty()) {
    presentation.require_registry();
  }
  // A key's older records must not stand in for a last one that does not match.
  const bool keeps_latest = arguments.has("latest");
  source.subscription.selector = keeps_latest && presentation.search
                                     ? presentation.search->key_selector()
                                     : presentation.selector();
  if (starts_at_end_unasked(arguments, source)) {
    BECK_TRY(pipeline::prepare_start_at_end(source, worker || ::isatty(STDERR_FILENO) != 0));
  }
  net::EventLoop loop;
  if (worker) {
    return pipeline::run_worker_job(loop, std::move(source), *worker);
  }
  Progress progress(loop);
  pipeline::PrintOptions options{
      .formatter = std::move(presentation.formatter),
      .skips_bad_records = arguments.has("skip-message-on-error"),
      .sorts = arguments.has("sort"),
      .keeps_latest = keeps_latest,
      .row_selector = presentation.selector(),
      .progress = wants_progress(arguments, source.subscription.bounds) ? &progress : nullptr};
  return pipeline::run_print_job(loop, std::move(source), std::move(options));
}

Status consume(const Arguments& arguments, Output& output) {
  pipeline::ConsumerSource source;
  BECK_ASSIGN(source.subscription, subscription_from(arguments));
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  BECK_ASSIGN(RecordPresentation presentation,
              presentation_from(arguments, properties, source.subscription.topics.size() != 1));
  BECK_ASSIGN(source.limits, limits_from(arguments));
  BECK_ASSIGN(source.settings, settings_from(arguments, std::move(properties)));
  source.settings.client.local_cluster = arguments.local_cluster;
  if (arguments.local_cluster && !source.settings.group_id.empty()) {
    return usage_error("a group.id needs a running broker, and --data-dir only reads files");
  }
  source.settings.hints_at_typos = ::isatty(STDERR_FILENO) != 0;

  const bool has_end = source.subscription.bounds.has_end();
  BECK_ASSIGN(const pipeline::ReadSummary summary, run(arguments, std::move(source), presentation));
  // A signal is how an endless run is meant to end, but a copy that was cut short is not done.
  if (has_end && summary.signal != 0) {
    return silent_exit(signal_exit_status(summary.signal));
  }
  print_summary(arguments, summary, !has_end && !arguments.has("exec"), output);
  return presentation.conclude(output);
}

} // namespace

Subcommand consume_subcommand() {
  return {
      .name = "consume",
      .script = "kafka-console-consumer",
      .summary = "Print the records of topics.",
      .usage = {"TOPIC... [-e | --from-beginning] [-g GROUP] [FLAG]...",
                "TOPIC... [--since TIME | --tail COUNT] [--until TIME] [FLAG]...",
                "TOPIC... -g GROUP --exec COMMAND [--jobs COUNT] [FLAG]...",
                "TOPIC... -e [--key KEY] [--where TEST] [--sort | --latest | --count] [FLAG]...",
                "TOPIC [-p NUMBER] [--offset OFFSET] [FLAG]...", "--include PATTERN [FLAG]..."},
      .examples = {{"Print new records as they arrive.", "beck consume orders"},
                   {"Print all records with their keys, and exit.", "beck consume orders -e -K:"},
                   {"Print the last 15 minutes, with partitions and offsets.",
                    R"(beck consume orders --since 15m -f '%p %o %s\n')"},
                   {"Show what happened to one order, in the order of time.",
                    "beck consume orders -e --where '.id == 4711' --sort"},
                   {"Print Avro or Protobuf as JSON.", "beck consume orders -e --decode"},
                   {"Run a command for each record, as a member of a consumer group.",
                    "beck consume orders -g billing --exec ./charge --dead-letter failed"}},
      .flag_groups = {{"What to read", source_flags},
                      {"Where to start", start_flags},
                      {"When to stop", stop_flags},
                      search_group(),
                      count_group(),
                      {search_group().heading, order_flags},
                      record_output_group(),
                      decoding_group(),
                      worker_group(),
                      worker_group(retry_topic_flags),
                      {"Errors and progress", reporting_flags},
                      connection_group(),
                      formatter_group(),
                      old_spellings_group(old_consume_flags),
                      old_console_spellings_group()},
      .max_operands = any_number,
      .run = [](const Arguments& given, Output& output) {
        Arguments arguments = given;
        if ((is_counting(arguments) || arguments.has("latest")) &&
            !arguments.has_any({"until", "exit-at-end"})) {
          arguments.imply("exit-at-end");
        }
        return run_online_or_offline(consume, arguments, output, {{"group", "exec"}, true});
      }};
}

} // namespace beck::cmd
