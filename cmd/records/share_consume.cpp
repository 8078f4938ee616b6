#include "cmd/cli/client_flags.h"
#include "cmd/cli/output.h"
#include "cmd/records/console_flags.h"
#include "cmd/records/worker_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/output/background_output.h"
#include "pipeline/share/group_setup.h"
#include "pipeline/share/share_print_job.h"
#include "pipeline/share/share_worker_job.h"
#include "protocol/topic_name.h"

#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr Flag queue_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic to read. Topics can also be given as arguments."},
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "The share group to join. The default is console-share-consumer."},
    {.name = "allow-aborted",
     .help = "Do not give a new share group share.isolation.level=read_committed, so that records "
             "of aborted transactions may be delivered too."},
};

constexpr Flag share_start_flags[] = {
    {.name = "from-beginning",
     .help = "Start at the oldest record of each partition that the group has not read yet. By "
             "default the group's share.auto.offset.reset decides, and a new group gets only new "
             "records."},
};

constexpr Flag share_stop_flags[] = {
    {.name = "exit-at-end",
     .letter = 'e',
     .help =
         "Exit when the group has finished the records that existed when the command started. "
         "A new group starts at the oldest record, unless it has its own share.auto.offset.reset."},
    max_messages_flag,
    idle_timeout_flag,
};

constexpr Flag acknowledgement_flags[] = {
    {.name = "release",
     .help = "Release each printed record, so that it is delivered again. By default a printed "
             "record is accepted."},
    {.name = "reject",
     .help = "Reject each printed record, so that it is never delivered again. By default a "
             "printed record is accepted."},
    {.name = "reject-message-on-error",
     .help = "Reject a record that cannot be deserialized or formatted, instead of exiting."},
};

constexpr Flag old_share_consume_flags[] = {
    {.name = "consumer-config", .value = "FILE", .replaced_by = "command-config"},
};

Result<client::ShareSettings> share_settings_from(const Arguments& arguments, Properties properties,
                                                  bool counts_records) {
  BECK_TRY(merge_group(arguments, properties));
  add_default_settings(
      arguments, {{"group.id", "console-share-consumer"}, {"client.id", "console-share-consumer"}},
      properties);
  // A record that is locked and then not wanted has used up one of its deliveries.
  if (counts_records) {
    properties.emplace("share.acquire.mode", "record_limit");
  }
  auto settings = client::ShareSettings::parse(properties);
  return settings ? std::move(settings) : usage_error("{}", settings.error().message);
}

Result<pipeline::ShareSource> share_source_from(const Arguments& arguments, Properties properties) {
  std::set<std::string> topics(arguments.operands().begin(), arguments.operands().end());
  if (const auto topic = arguments.value("topic")) {
    topics.insert(*topic);
  }
  if (topics.empty()) {
    return usage_error("name a topic, as in 'beck share-consume jobs'");
  }
  for (const std::string& topic : topics) {
    BECK_TRY(protocol::check_topic_name(topic));
  }
  pipeline::ShareSource source;
  source.topics.assign(topics.begin(), topics.end());
  BECK_ASSIGN(source.limits, limits_from(arguments));
  const bool counts_records = source.limits.max_records < INT64_MAX ||
                              arguments.has_any({"exec", "exit-at-end"}) ||
                              pipeline::BackgroundOutput::is_pipe();
  BECK_ASSIGN(source.settings,
              share_settings_from(arguments, std::move(properties), counts_records));
  source.settings.hints_at_typos = ::isatty(STDERR_FILENO) != 0;
  return source;
}

/// Whatever flags are given, a record gets as many tries as the group allows unless --retries says.
void adapt_to_share_group(const Arguments& arguments, const pipeline::ShareSource& source,
                          pipeline::RetryPolicy& policy) {
  policy.is_for_share_group = true;
  policy.leaves_retries_to_broker = !arguments.has_any({"retries", "retry-delay", "dead-letter"});
  if (!arguments.has("retries")) {
    policy.retries = source.delivery_limit - 1;
  }
}

Result<pipeline::ReadSummary> run_share_job(const Arguments& arguments, Properties properties,
                                            RecordPresentation& presentation) {
  BECK_TRY(arguments.at_most_one_of({"release", "reject", "exec"}));
  BECK_TRY(arguments.excludes("exec", {"reject-message-on-error"}));
  if (arguments.has_any({"release", "reject"}) && has_search_terms(arguments)) {
    return usage_error("--release and --reject cannot be used with a search, which accepts the "
                       "records that it passes over; "
                       "to look at the records, use 'beck consume -e'");
  }
  if (arguments.has("release") && arguments.has("exit-at-end")) {
    return usage_error(
        "--release with --exit-at-end would release every record until it is archived; "
        "to look at the records, use 'beck consume -e'");
  }
  pipeline::SharePrintOptions options{.formatter = std::move(presentation.formatter),
                                      .rejects_bad_records =
                                          arguments.has("reject-message-on-error")};
  BECK_ASSIGN(pipeline::ShareSource source, share_source_from(arguments, std::move(properties)));
  source.selector = presentation.selector();
  BECK_ASSIGN(auto worker, worker_options_from(arguments, {.topics = source.topics}));
  BECK_TRY(
      pipeline::set_up_share_group(source, {.wants_committed = !arguments.has("allow-aborted"),
                                            .starts_at_beginning = arguments.has("from-beginning"),
                                            .stops_at_end = arguments.has("exit-at-end")}));
  if (worker) {
    worker->decoder = presentation.decoder.get();
    adapt_to_share_group(arguments, source, worker->retry);
  }
  if (arguments.has_any({"release", "reject"})) {
    options.acknowledge_type = arguments.has("reject") ? client::AcknowledgeType::reject
                                                       : client::AcknowledgeType::release;
  }
  auto summary = [&] {
    net::EventLoop loop;
    return worker ? pipeline::run_share_worker_job(loop, source, *worker)
                  : pipeline::run_share_print_job(loop, source, std::move(options));
  }();
  if (const Status undone =
          source.has_set_earliest ? pipeline::undo_earliest(source.settings) : Status();
      !undone) {
    print_notice("the group keeps share.auto.offset.reset=earliest: " + undone.error().message);
  }
  return summary;
}

Status share_consume(const Arguments& given, Output& output) {
  Arguments arguments = given;
  if (is_counting(arguments) && !arguments.has("exit-at-end")) {
    arguments.imply("exit-at-end");
  }
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  BECK_ASSIGN(
      RecordPresentation presentation,
      presentation_from(arguments, properties,
                        arguments.operands().size() + arguments.values("topic").size() > 1));
  presentation.require_registry();
  BECK_ASSIGN(const pipeline::ReadSummary summary,
              run_share_job(arguments, std::move(properties), presentation));
  if (arguments.has("exit-at-end") && summary.signal != 0) {
    // What has been counted is accepted, and cannot be counted again.
    BECK_TRY(presentation.conclude(output));
    return silent_exit(signal_exit_status(summary.signal));
  }
  print_summary(arguments, summary, !arguments.has_any({"exec", "exit-at-end"}), output);
  return presentation.conclude(output);
}

} // namespace

Subcommand share_consume_subcommand() {
  return {
      .name = "share-consume",
      .script = "kafka-console-share-consumer",
      .summary = "Take records from topics as from a queue, in a share group.",
      .usage = {"TOPIC... [-g GROUP] [-e | --from-beginning] [FLAG]...",
                "TOPIC... [-g GROUP] [--release | --reject] [FLAG]...",
                "TOPIC... [-g GROUP] --exec COMMAND [--jobs COUNT] [FLAG]..."},
      .examples = {{"Take ten records from a queue, and print them as JSON.",
                    "beck share-consume jobs -g workers -n 10 --json"},
                   {"Run a command for each record, eight at a time.",
                    "beck share-consume jobs -g workers --exec ./resize --jobs 8"},
                   {"Work through a queue and exit, setting aside the jobs that fail.",
                    "beck share-consume jobs -g workers -e --exec ./resize --dead-letter failed"}},
      .flag_groups = {{"What to read", queue_flags},
                      {"Where to start", share_start_flags},
                      {"When to stop", share_stop_flags},
                      search_group(),
                      count_group(),
                      record_output_group(),
                      decoding_group(),
                      {"Acknowledgement", acknowledgement_flags},
                      worker_group(),
                      connection_group(),
                      formatter_group(),
                      old_spellings_group(old_share_consume_flags),
                      old_console_spellings_group()},
      .max_operands = any_number,
      .run = share_consume};
}

} // namespace beck::cmd
