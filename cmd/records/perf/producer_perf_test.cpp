#include "base/file_system.h"
#include "base/uuid.h"
#include "cmd/cli/client_flags.h"
#include "cmd/records/perf/perf_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/perf/producer_run.h"

#include <cmath>
#include <filesystem>

namespace beck::cmd {
namespace perf::producer {
namespace {

using pipeline::perf::Payloads;

constexpr int64_t default_transaction_ms = 3000;

constexpr Flag load_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic to write to. It can also be given as an argument."},
    {.name = "num-records", .value = "N", .help = "The number of records to write. Required."},
    {.name = "throughput",
     .value = "RATE",
     .help = "Write about RATE records a second. The default is -1, which means no limit."},
    {.name = "warmup-records",
     .value = "N",
     .help = "Print a second summary that leaves out the first N records."},
};

constexpr Flag payload_flags[] = {
    {.name = "record-size",
     .value = "BYTES",
     .help = "Make each value this many random capital letters."},
    {.name = "payload-file",
     .value = "FILE",
     .help = "Make each value a random line of this file."},
    {.name = "payload-delimiter",
     .value = "PATTERN",
     .help = "Split the --payload-file at this regular expression instead of at each newline."},
    {.name = "payload-monotonic",
     .help = "Make the values the numbers 0, 1, 2 and so on, as text."},
};

constexpr Flag transaction_flags[] = {
    {.name = "transactional-id",
     .value = "ID",
     .help = "Write in transactions with this id. With only --transaction-duration-ms, the id is "
             "performance-producer- and a random suffix."},
    {.name = "transaction-duration-ms",
     .value = "MS",
     .help = "Write in transactions, and commit each after this many milliseconds. The default "
             "with a transactional id is 3000."},
};

constexpr Flag report_flags[] = {
    {.name = "reporting-interval",
     .value = "MS",
     .help = "Print a line of progress after this many milliseconds. The default is 5000."},
    print_metrics_flag,
};

constexpr Flag old_flags[] = {
    {.name = "producer-props",
     .value = "KEY=VALUE",
     .repeats = true,
     .replaced_by = "command-property"},
    {.name = "producer.config", .value = "FILE", .replaced_by = "command-config"},
};

/// Kafka's script takes several settings after one flag. No topic's name has an equals sign.
Result<Arguments> with_operands_as_flags(const Arguments& given) {
  Arguments arguments = given;
  for (const std::string& word : given.operands()) {
    if (word.find('=') != std::string::npos && given.has("command-property")) {
      arguments.imply("command-property", word);
    } else if (word.find('=') == std::string::npos && !arguments.has("topic")) {
      arguments.imply("topic", word);
    } else {
      // The word is not repeated, since it may be part of a password.
      return usage_error("give one topic, and each setting as KEY=VALUE after --command-property");
    }
  }
  if (!arguments.has("topic")) {
    return usage_error("name the topic to write to");
  }
  return arguments;
}

Result<std::optional<double>> rate_from(const Arguments& arguments) {
  const std::string text = arguments.value("throughput").value_or("-1");
  const auto rate = parse_number<double>(text);
  if (!rate || !std::isfinite(*rate) || *rate == 0) {
    return usage_error("--throughput takes records a second above 0, or -1 for no limit, not '{}'",
                       text);
  }
  return *rate > 0 ? rate : std::nullopt;
}

Result<client::ProducerSettings> test_settings(const Arguments& arguments) {
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  properties.try_emplace("client.id", "perf-producer-client");
  if (const auto id = arguments.value("transactional-id")) {
    properties["transactional.id"] = *id;
  } else if (arguments.has("transaction-duration-ms")) {
    properties.try_emplace("transactional.id",
                           "performance-producer-" + Uuid::random().to_string());
  }
  auto settings = client::ProducerSettings::parse(properties);
  return settings ? settings : usage_error("{}", settings.error().message);
}

Result<pipeline::perf::ProducerPlan> plan_from(const Arguments& arguments) {
  pipeline::perf::ProducerPlan plan{.topic = arguments.value("topic").value_or(""),
                                    .prints_metrics = arguments.has("print-metrics")};
  BECK_ASSIGN(plan.record_count, record_count(arguments));
  BECK_ASSIGN(const auto warmup,
              arguments.number<int64_t>("warmup-records", INT64_MIN, plan.record_count - 1));
  plan.warmup_count = std::max<int64_t>(warmup.value_or(0), 0);
  BECK_ASSIGN(plan.records_per_second, rate_from(arguments));
  BECK_ASSIGN(const auto duration_ms,
              arguments.number<int64_t>("transaction-duration-ms", 1, INT64_MAX / 2));
  plan.transaction_ms = duration_ms.value_or(default_transaction_ms);
  BECK_ASSIGN(plan.reporting_interval_ms, reporting_interval_ms(arguments));
  BECK_ASSIGN(plan.settings, test_settings(arguments));
  return plan;
}

Result<Payloads> payloads_in(const std::string& path, const Arguments& arguments, Output& output) {
  std::error_code ignored;
  output.line("Reading payloads from: {}", std::filesystem::absolute(path, ignored).string());
  BECK_ASSIGN(const Bytes text, local_file_system().read_file(path));
  auto payloads = Payloads::parts_of(text, arguments.value("payload-delimiter").value_or("\n"));
  if (!payloads) {
    return usage_error("--payload-delimiter: {}", payloads.error().message);
  }
  if (payloads->part_count() == 0) {
    return failure("{} has no payloads; put one on each line", path);
  }
  output.line("Number of records read: {}", payloads->part_count());
  return payloads;
}

Result<Payloads> payloads_from(const Arguments& arguments, int32_t max_bytes, Output& output) {
  BECK_TRY(arguments.at_most_one_of({"record-size", "payload-file", "payload-monotonic"}));
  BECK_ASSIGN(const auto size, arguments.number<int32_t>("record-size", 1));
  if (size > max_bytes) {
    return usage_error("--record-size is above max.request.size={}; raise that with -X", max_bytes);
  }
  if (size) {
    return Payloads::of_size(*size);
  }
  if (const auto path = arguments.value("payload-file")) {
    return payloads_in(*path, arguments, output);
  }
  if (!arguments.has("payload-monotonic")) {
    return usage_error("choose the values with --record-size, --payload-file or "
                       "--payload-monotonic");
  }
  return Payloads::counting();
}

Status run(const Arguments& given, Output& output) {
  BECK_ASSIGN(const Arguments arguments, with_operands_as_flags(given));
  BECK_ASSIGN(const auto plan, plan_from(arguments));
  BECK_ASSIGN(Payloads payloads, payloads_from(arguments, plan.settings.max_request_size, output));
  BECK_TRY(output.flush());
  return measure_producer(plan, std::move(payloads), line_printer(output));
}

} // namespace
} // namespace perf::producer

Subcommand producer_perf_test_subcommand() {
  using namespace perf::producer;
  return {.name = "producer-perf-test",
          .script = "kafka-producer-perf-test",
          .summary = "Measure the throughput and the latency of writing records.",
          .usage = {"TOPIC --num-records N --record-size BYTES [--throughput RATE]",
                    "TOPIC --num-records N --payload-file FILE [-X KEY=VALUE...]"},
          .examples = {{"Write a million records of 1000 bytes as fast as possible.",
                        "beck producer-perf-test load --num-records 1000000 --record-size 1000"},
                       {"Measure the latency at 500 records a second, with two client settings.",
                        "beck producer-perf-test load --num-records 10000 --record-size 100 "
                        "--throughput 500 -X acks=1 linger.ms=0"}},
          .flag_groups = {{"Load", load_flags},
                          {"Values, of which one kind is required", payload_flags},
                          {"Transactions", transaction_flags},
                          {"Output", report_flags},
                          connection_group(),
                          old_spellings_group(old_flags)},
          .max_operands = any_number,
          .run = perf::producer::run};
}

} // namespace beck::cmd
