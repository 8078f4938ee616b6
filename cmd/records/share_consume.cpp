#include "cmd/cli/client_flags.h"
#include "cmd/cli/output.h"
#include "cmd/records/console_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/output/background_output.h"
#include "pipeline/share/group_setup.h"
#include "pipeline/share/share_print_job.h"
#include "pipeline/share/share_worker_job.h"
#include "protocol/topic_name.h"

#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr int32_t max_jobs = 1024;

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

constexpr Flag share_stop_flags[] = {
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

constexpr Flag share_exec_flags[] = {
    {.name = "exec",
     .value = "COMMAND",
     .help = "Run COMMAND with 'sh -c' for each record. Exit status 0 accepts the record, 65 "
             "rejects it, and any other releases it for another try. COMMAND gets the value on "
             "standard input, and the variables BECK_TOPIC, BECK_PARTITION, BECK_OFFSET, "
             "BECK_TIMESTAMP, BECK_KEY, BECK_HEADERS and BECK_TRY."},
    {.name = "jobs",
     .letter = 'j',
     .value = "COUNT",
     .help = "Run up to COUNT --exec commands in parallel. The default is 1."},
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
  const bool counts_records = source.limits.max_records < INT64_MAX || arguments.has("exec") ||
                              pipeline::BackgroundOutput::is_pipe();
  BECK_ASSIGN(source.settings,
              share_settings_from(arguments, std::move(properties), counts_records));
  source.settings.hints_at_typos = ::isatty(STDERR_FILENO) != 0;
  return source;
}

Result<pipeline::ReadSummary> run_share_job(const Arguments& arguments, Properties properties,
                                            RecordPresentation& presentation) {
  BECK_TRY(arguments.at_most_one_of({"release", "reject", "exec"}));
  BECK_TRY(arguments.excludes("exec", {"reject-message-on-error"}));
  BECK_TRY(arguments.needs_one_of("jobs", {"exec"}));
  pipeline::SharePrintOptions options{.formatter = std::move(presentation.formatter),
                                      .rejects_bad_records =
                                          arguments.has("reject-message-on-error")};
  BECK_ASSIGN(pipeline::ShareSource source, share_source_from(arguments, std::move(properties)));
  const auto command = arguments.value("exec");
  if (command && trim(*command).empty()) {
    return usage_error("--exec has an empty command, which would accept every record unseen");
  }
  BECK_ASSIGN(const auto jobs, arguments.number<int32_t>("jobs", 1, max_jobs));
  BECK_TRY(pipeline::set_up_share_group(source, !arguments.has("allow-aborted")));
  if (arguments.has_any({"release", "reject"})) {
    options.acknowledge_type = arguments.has("reject") ? client::AcknowledgeType::reject
                                                       : client::AcknowledgeType::release;
  }
  auto summary = [&] {
    net::EventLoop loop;
    return command ? pipeline::run_share_worker_job(loop, source, *command, jobs.value_or(1),
                                                    presentation.decoder.get(),
                                                    profile_variables(arguments))
                   : pipeline::run_share_print_job(loop, source, std::move(options));
  }();
  if (const Status undone =
          source.has_set_earliest ? pipeline::undo_earliest(source.settings) : Status();
      !undone) {
    print_notice("the group keeps share.auto.offset.reset=earliest: " + undone.error().message);
  }
  return summary;
}

Status share_consume(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  BECK_ASSIGN(RecordPresentation presentation, presentation_from(arguments, properties));
  if (presentation.decoder) {
    presentation.decoder->require_registry();
  }
  BECK_ASSIGN(const pipeline::ReadSummary summary,
              run_share_job(arguments, std::move(properties), presentation));
  print_summary(arguments, summary, !arguments.has("exec"), output);
  return with_decoding_faults({}, presentation.decoder.get());
}

} // namespace

Subcommand share_consume_subcommand() {
  return {.name = "share-consume",
          .script = "kafka-console-share-consumer",
          .summary = "Take records from topics as from a queue, in a share group.",
          .usage = {"TOPIC... [-g GROUP] [--release | --reject] [FLAG]...",
                    "TOPIC... [-g GROUP] --exec COMMAND [--jobs COUNT] [FLAG]..."},
          .examples = {{"Take ten records from a queue, and print them as JSON.",
                        "beck share-consume jobs -g workers -n 10 --json"},
                       {"Run a command for each record, eight at a time.",
                        "beck share-consume jobs -g workers --exec ./resize --jobs 8"}},
          .flag_groups = {{"What to read", queue_flags},
                          {"When to stop", share_stop_flags},
                          record_output_group(),
                          decoding_group(),
                          {"Acknowledgement", acknowledgement_flags},
                          {"Running a command for each record", share_exec_flags},
                          connection_group(),
                          formatter_group(),
                          old_spellings_group(old_share_consume_flags),
                          old_console_spellings_group()},
          .max_operands = any_number,
          .run = share_consume};
}

} // namespace beck::cmd
