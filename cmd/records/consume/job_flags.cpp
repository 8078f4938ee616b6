#include "cmd/records/consume/job_flags.h"

#include "base/clock.h"
#include "cmd/cli/time_flag.h"
#include "cmd/records/worker_flags.h"
#include "protocol/topic_name.h"

namespace beck::cmd {
namespace {

namespace offset_query = protocol::offset_query;

Result<client::Start> partition_start(const Arguments& arguments) {
  const std::string text = to_lower(
      arguments.value("offset").value_or(reads_history(arguments) ? "earliest" : "latest"));
  if (text == "earliest" || text == "latest") {
    return client::Start{.query = text == "latest" ? offset_query::latest : offset_query::earliest};
  }
  const Offset offset(parse_number<int64_t>(text).value_or(-1));
  if (!offset.is_set()) {
    return usage_error("--offset takes earliest, latest or a number from 0, not '{}'", text);
  }
  return arguments.has("partition") ? client::Start{offset} : client::Start{.nearest = offset};
}

Result<client::Bounds> bounds_from(const Arguments& arguments) {
  BECK_TRY(arguments.at_most_one_of({"offset", "from-beginning", "since", "tail"}));
  const int64_t now_ms = wall_clock_ms();
  client::Bounds bounds{.stops_at_end = arguments.has("exit-at-end")};
  BECK_ASSIGN(bounds.start.query, time_flag(arguments, "since", now_ms));
  BECK_ASSIGN(bounds.start.tail_count, arguments.number<int64_t>("tail", 0));
  BECK_ASSIGN(bounds.until_ms, time_flag(arguments, "until", now_ms));
  if (bounds.until_ms && bounds.start.query > bounds.until_ms) {
    return usage_error("--since {} is later than --until {}", *arguments.value("since"),
                       *arguments.value("until"));
  }
  if (arguments.has_any({"partition", "offset"}) && !bounds.start.is_given()) {
    BECK_ASSIGN(bounds.start, partition_start(arguments));
  }
  return bounds;
}

} // namespace

bool reads_history(const Arguments& arguments) {
  return arguments.has_any({"from-beginning", "exit-at-end", "since", "until", "tail"});
}

Result<client::Subscription> subscription_from(const Arguments& arguments) {
  client::Subscription subscription{.topics = arguments.operands()};
  if (const auto topic = arguments.value("topic")) {
    subscription.topics.push_back(*topic);
  }
  if (subscription.topics.empty() != arguments.has("include")) {
    return usage_error("name either a topic, as in 'beck consume orders', or --include PATTERN");
  }
  BECK_TRY(arguments.excludes("partition", {"include"}));
  for (const std::string& topic : subscription.topics) {
    BECK_TRY(protocol::check_topic_name(topic));
  }
  if (const auto text = arguments.value("include")) {
    auto pattern = client::compile_topic_pattern(*text);
    if (!pattern) {
      return usage_error("--include: {}", pattern.error().message);
    }
    subscription.pattern = *std::move(pattern);
  }
  BECK_ASSIGN(subscription.partition, arguments.number<int32_t>("partition", 0));
  BECK_ASSIGN(subscription.bounds, bounds_from(arguments));
  return subscription;
}

Result<std::optional<pipeline::WorkerOptions>> worker_from(const Arguments& arguments,
                                                           const pipeline::ConsumerSource& source) {
  BECK_TRY(arguments.needs_one_of("retry-topic", {"exec"}));
  BECK_ASSIGN(auto options, worker_options_from(arguments, source.subscription));
  BECK_TRY(arguments.needs_one_of("retry-topic", {"retries"}));
  if (!options) {
    return options;
  }
  if (source.settings.group_id.empty()) {
    return usage_error("--exec needs --group, which remembers the records that are done");
  }
  // A pattern may match the retry topic, which is read in any case.
  BECK_ASSIGN(options->retry.retry_topic,
              failure_topic_from(arguments, "retry-topic", {.topics = source.subscription.topics}));
  BECK_TRY(failure_topic_from(arguments, "dead-letter", {.topics = {options->retry.retry_topic}}));
  return options;
}

} // namespace beck::cmd
