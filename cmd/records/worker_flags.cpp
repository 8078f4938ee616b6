#include "cmd/records/worker_flags.h"

#include "cmd/cli/client_flags.h"
#include "cmd/cli/quantities.h"
#include "protocol/topic_name.h"

namespace beck::cmd {
namespace {

constexpr int32_t max_jobs = 1024;
constexpr int64_t max_retry_delay_ms = int64_t{365} * 24 * 60 * 60 * 1000;

constexpr Flag worker_flags[] = {
    {.name = "exec",
     .value = "COMMAND",
     .help = "Run COMMAND with 'sh -c' for each record, and commit or accept the record when "
             "COMMAND exits with 0. A consumer group must be named with --group. COMMAND gets the "
             "value on standard input, and the variables BECK_TOPIC, BECK_PARTITION, BECK_OFFSET, "
             "BECK_TIMESTAMP, BECK_KEY, BECK_HEADERS and BECK_TRY."},
    {.name = "jobs",
     .letter = 'j',
     .value = "COUNT",
     .help = "Run up to COUNT --exec commands in parallel. In a consumer group, the records of one "
             "partition still run one at a time, in order. The default is 1."},
    {.name = "exec-timeout",
     .value = "DURATION",
     .help = "End an --exec command that has run this long, such as 30s, and count it as a failed "
             "try. Its process group gets SIGTERM, and SIGKILL 5 seconds later. The default is no "
             "limit."},
    {.name = "retries",
     .value = "COUNT",
     .help = "Retry a failed --exec command up to COUNT times for each record. The default is 0 in "
             "a consumer group, and one less than share.delivery.count.limit in a share group."},
    {.name = "retry-delay",
     .value = "DURATION",
     .help = "Wait this long before each retry of the --exec command, such as 500ms or 2m. The "
             "default is 1s. A share group without --retries or --dead-letter does not wait by "
             "default."},
    {.name = "dead-letter",
     .value = "TOPIC",
     .help = "Send a record to this dead-letter topic when its last try fails, with the end of the "
             "command's standard error. By default a consumer group's worker exits with 1, and a "
             "share group archives the record."},
};

Result<pipeline::ExecOptions> exec_options_from(const Arguments& arguments) {
  pipeline::ExecOptions options{.command = {.text = *arguments.value("exec")},
                                .variables = profile_variables(arguments)};
  if (trim(options.command.text).empty()) {
    return usage_error("--exec has an empty command, which would pass over every record unseen");
  }
  BECK_ASSIGN(const auto jobs, arguments.number<int32_t>("jobs", 1, max_jobs));
  options.jobs = jobs.value_or(options.jobs);
  BECK_ASSIGN(options.command.timeout_ms, duration_flag(arguments, "exec-timeout"));
  if (options.command.timeout_ms == 0) {
    return usage_error("--exec-timeout 0 would end every command; for no limit, leave it out");
  }
  return options;
}

Result<pipeline::RetryPolicy> retry_policy_from(const Arguments& arguments,
                                                const client::Subscription& subscription) {
  pipeline::RetryPolicy policy;
  BECK_ASSIGN(const auto retries, arguments.number<int32_t>("retries", 0));
  policy.retries = retries.value_or(policy.retries);
  BECK_ASSIGN(const auto delay_ms, duration_flag(arguments, "retry-delay"));
  if (delay_ms > max_retry_delay_ms) {
    return usage_error("--retry-delay can be a year at most");
  }
  policy.delay_ms = delay_ms.value_or(policy.delay_ms);
  BECK_ASSIGN(policy.dead_letter_topic, failure_topic_from(arguments, "dead-letter", subscription));
  return policy;
}

} // namespace

FlagGroup worker_group() {
  return worker_group(worker_flags);
}

FlagGroup worker_group(std::span<const Flag> flags) {
  return {"Running a command for each record", flags};
}

Result<std::optional<pipeline::WorkerOptions>>
worker_options_from(const Arguments& arguments, const client::Subscription& subscription) {
  for (const Flag& flag : worker_flags) {
    BECK_TRY(arguments.needs_one_of(flag.name, {"exec"}));
  }
  if (!arguments.has("exec")) {
    return std::nullopt;
  }
  pipeline::WorkerOptions options;
  BECK_ASSIGN(options.exec, exec_options_from(arguments));
  BECK_ASSIGN(options.retry, retry_policy_from(arguments, subscription));
  return std::optional(std::move(options));
}

Result<std::string> failure_topic_from(const Arguments& arguments, std::string_view flag,
                                       const client::Subscription& subscription) {
  const auto topic = arguments.value(flag);
  if (!topic) {
    return "";
  }
  BECK_TRY(protocol::check_topic_name(*topic));
  if (std::ranges::count(subscription.topics, *topic) > 0 ||
      (subscription.pattern && subscription.pattern(*topic))) {
    return usage_error("--{} {} is also read, so a failed record would go round for ever", flag,
                       *topic);
  }
  return *topic;
}

} // namespace beck::cmd
