#include "base/uuid.h"
#include "cmd/cli/client_flags.h"
#include "cmd/records/perf/perf_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/perf/consumer_run.h"
#include "pipeline/perf/date_format.h"

namespace beck::cmd {
namespace perf::consumer {
namespace {

constexpr int64_t default_timeout_ms = 10'000;

constexpr Flag load_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic to read. It can also be given as an argument."},
    {.name = "include",
     .value = "PATTERN",
     .help = "Read every topic whose whole name matches this regular expression."},
    {.name = "num-records", .value = "N", .help = "The number of records to read. Required."},
    {.name = "group",
     .value = "GROUP",
     .help = "The consumer group to join and to commit offsets for. The default is perf-consumer- "
             "and a random number."},
    {.name = "from-latest",
     .help = "Where the group has no offset, start at the end instead of at the beginning."},
    {.name = "timeout",
     .value = "MS",
     .help = "End the test after this many milliseconds without a record. The default is 10000.",
     .takes_if = [](std::string_view word) { return parse_number<int64_t>(word).has_value(); }},
};

constexpr Flag fetch_flags[] = {
    {.name = "fetch-size",
     .value = "BYTES",
     .help = "The most to fetch from one partition in a request (max.partition.fetch.bytes). The "
             "default is 1048576."},
    {.name = "socket-buffer-size",
     .value = "BYTES",
     .help = "The size of the TCP receive buffer (receive.buffer.bytes). The default is 2097152, "
             "and -1 lets the operating system choose."},
};

constexpr Flag report_flags[] = {
    {.name = "show-detailed-stats",
     .help = "Print a line for each --reporting-interval instead of one summary."},
    {.name = "reporting-interval",
     .value = "MS",
     .help = "The milliseconds between the lines of --show-detailed-stats. The default is 5000."},
    {.name = "date-format",
     .value = "FORMAT",
     .help = "Print times in this pattern of Java's SimpleDateFormat. The default is "
             "yyyy-MM-dd HH:mm:ss:SSS."},
    {.name = "hide-header", .help = "Leave out the line that names the columns."},
    print_metrics_flag,
};

constexpr Flag old_flags[] = {
    {.name = "messages", .value = "N", .replaced_by = "num-records"},
    {.name = "consumer.config", .value = "FILE", .replaced_by = "command-config"},
};

Result<client::Subscription> chosen_topics(const Arguments& arguments) {
  client::Subscription subscription{.topics = arguments.operands()};
  if (const auto topic = arguments.value("topic")) {
    subscription.topics.push_back(*topic);
  }
  const auto text = arguments.value("include");
  if (subscription.topics.size() != (text ? 0U : 1U)) {
    return usage_error("name one topic to read, or give --include");
  }
  if (text) {
    auto pattern = client::compile_topic_pattern(*text);
    if (!pattern) {
      return usage_error("--include: {}", pattern.error().message);
    }
    subscription.pattern = *std::move(pattern);
  }
  return subscription;
}

/// As in Kafka's script, even a flag's default overrides a client setting. So a test that is given
/// an application's settings file does not move that application's offsets.
Result<client::ConsumerSettings> test_settings(const Arguments& arguments, Output& output) {
  constexpr uint64_t group_numbers = 1'000'000'000;
  BECK_ASSIGN(const auto fetch_bytes, arguments.number<int32_t>("fetch-size", 0));
  BECK_ASSIGN(const auto buffer_bytes, arguments.number<int32_t>("socket-buffer-size", -1));
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  const auto impose = [&](std::string_view flag, const std::string& name, std::string value) {
    if (properties.contains(name) && properties[name] != value && !arguments.has(flag)) {
      output.notice(fmt::format("the setting {} is ignored; use --{}", name, flag));
    }
    properties[name] = std::move(value);
  };
  impose("group", "group.id",
         arguments.value("group").value_or(
             fmt::format("perf-consumer-{}", random_bits() % group_numbers)));
  impose("from-latest", "auto.offset.reset", arguments.has("from-latest") ? "latest" : "earliest");
  impose("fetch-size", "max.partition.fetch.bytes", std::to_string(fetch_bytes.value_or(mebibyte)));
  impose("socket-buffer-size", "receive.buffer.bytes",
         std::to_string(buffer_bytes.value_or(2 * mebibyte)));
  properties.try_emplace("check.crcs", "false");
  properties.try_emplace("client.id", "perf-consumer-client");
  properties.merge(Properties(arguments.default_settings));
  auto settings = client::ConsumerSettings::parse(properties);
  return settings ? settings : usage_error("{}", settings.error().message);
}

Status run(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(client::Subscription subscription, chosen_topics(arguments));
  pipeline::perf::ConsumerPlan plan{
      .timeout_ms = default_timeout_ms,
      .date_format = arguments.value("date-format").value_or("yyyy-MM-dd HH:mm:ss:SSS"),
      .prints_header = !arguments.has("hide-header"),
      .prints_metrics = arguments.has("print-metrics")};
  BECK_ASSIGN(plan.record_count, record_count(arguments));
  if (arguments.value("timeout") != "") {
    BECK_ASSIGN(const auto timeout_ms, arguments.number<int64_t>("timeout", 0));
    plan.timeout_ms = timeout_ms.value_or(default_timeout_ms);
  }
  BECK_ASSIGN(const int64_t interval_ms, reporting_interval_ms(arguments));
  if (arguments.has("show-detailed-stats")) {
    plan.reporting_interval_ms = interval_ms;
  }
  if (const auto date = pipeline::perf::format_date(plan.date_format, 0); !date) {
    return usage_error("--date-format: {}", date.error().message);
  }
  BECK_ASSIGN(plan.settings, test_settings(arguments, output));
  return measure_consumer(plan, std::move(subscription), line_printer(output));
}

} // namespace
} // namespace perf::consumer

Subcommand consumer_perf_test_subcommand() {
  using namespace perf::consumer;
  return {.name = "consumer-perf-test",
          .script = "kafka-consumer-perf-test",
          .summary = "Measure the throughput of reading records in a consumer group.",
          .usage = {"TOPIC --num-records N [--show-detailed-stats]",
                    "--include PATTERN --num-records N"},
          .examples = {{"Read a million records from the beginning of a topic.",
                        "beck consumer-perf-test load --num-records 1000000"},
                       {"Follow a running producer, with a line each second.",
                        "beck consumer-perf-test load --num-records 1000000 --from-latest "
                        "--show-detailed-stats --reporting-interval 1000"}},
          .flag_groups = {{"Load", load_flags},
                          {"Fetching", fetch_flags},
                          {"Output", report_flags},
                          connection_group(),
                          old_spellings_group(old_flags)},
          .max_operands = 1,
          .run = perf::consumer::run};
}

} // namespace beck::cmd
