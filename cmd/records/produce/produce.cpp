#include "cmd/cli/client_flags.h"
#include "cmd/cli/progress.h"
#include "cmd/cli/question.h"
#include "cmd/records/produce/produce_job.h"
#include "cmd/subcommands.h"
#include "protocol/topic_name.h"

#include <cerrno>
#include <fcntl.h>

namespace beck::cmd {
namespace {

constexpr std::string_view line_reader_class = "org.apache.kafka.tools.LineMessageReader";
/// How much longer than its record a text may be. A control character takes six in JSON.
constexpr size_t max_line_expansion = 2;
constexpr size_t max_json_expansion = 7;

/// Flags that are another way to give a client setting. Of two for one setting, the later wins.
struct SettingFlag {
  Flag flag;
  std::string_view setting;
};

// clang-format off
constexpr SettingFlag setting_flags[] = {
    {{"transactional-id", 0, "ID", "Commit all of the input or none of it (transactional.id)."},
     "transactional.id"},
    {{"request-required-acks", 0, "ACKS", "Who must have a record: 0, 1 or all (acks)."}, "acks"},
    {{"timeout", 0, "MS", "How long a batch waits to fill (linger.ms)."}, "linger.ms"},
    {{"batch-size", 0, "BYTES", "The size at which a batch is full (batch.size)."}, "batch.size"},
    {{"max-partition-memory-bytes", 0, "BYTES", "An older name that overrides --batch-size."},
     "batch.size"},
    {{"max-memory-bytes", 0, "BYTES", "How much may wait to be acknowledged (buffer.memory)."},
     "buffer.memory"},
    {{"message-send-max-retries", 0, "COUNT", "How often a batch is sent again (retries)."},
     "retries"},
    {{"retry-backoff-ms", 0, "MS", "The first pause before a retry (retry.backoff.ms)."},
     "retry.backoff.ms"},
    {{"request-timeout-ms", 0, "MS", "How long a broker has to answer (request.timeout.ms)."},
     "request.timeout.ms"},
    {{"max-block-ms", 0, "MS", "How long to wait for the topic to exist (max.block.ms)."},
     "max.block.ms"},
    {{"metadata-expiry-ms", 0, "MS", "How often to look for new partitions (metadata.max.age.ms)."},
     "metadata.max.age.ms"},
    {{"socket-buffer-size", 0, "BYTES", "The socket's send buffer (send.buffer.bytes)."},
     "send.buffer.bytes"},
};
// clang-format on

std::vector<Flag> produce_flags() {
  std::vector<Flag> flags = {
      {.name = "topic", .value = "TOPIC", .help = "The topic to write to."},
      {.name = "partition",
       .letter = 'p',
       .value = "NUMBER",
       .help = "Write every record to this partition."},
      {.name = "key-separator",
       .letter = 'K',
       .value = "TEXT",
       .help = "Each line is a key, this text, and a value."},
      {.name = "header",
       .letter = 'H',
       .value = "KEY=VALUE",
       .help = "A header for every record. Without '=' its value is null.",
       .repeats = true},
      {.name = "empty-is-null", .letter = 'Z', .help = "Send an empty key or value as null."},
      {.name = "json", .help = "Read JSON objects as 'consume --json' prints them, in any layout."},
      {.name = "keep-partition", .help = "With --json, write each record to its own partition."},
      {.name = "allow-expired",
       .help = "With --json, also write records that are older than the topic's retention.ms."},
      {.name = "delimiter",
       .value = "TEXT",
       .help = "Split the input at this text instead of into lines, and keep every other byte."},
      {.name = "file",
       .value = "FILE",
       .help = "Send this whole file as one record; - is standard input."},
      {.name = "skip-invalid",
       .help = "Go on after a bad or oversized line, and exit with 1 at the end."},
      no_progress_flag,
      yes_flag,
      {.name = "compression-codec",
       .letter = 'z',
       .value = "CODEC",
       .help = "none, gzip, snappy, lz4 or zstd. With no value, gzip.",
       .takes_if = [](std::string_view word) { return !!record::compression_named(word); }},
      {.name = "sync", .help = "Wait for each record's acknowledgement before sending the next."},
      {.name = "reader-property",
       .value = "KEY=VALUE",
       .help = "How lines are split: parse.key, key.separator, parse.headers, headers.delimiter, "
               "headers.separator, headers.key.separator, null.marker and ignore.error.",
       .repeats = true},
      {.name = "reader-config", .value = "FILE", .help = "A file of reader properties."},
      {.name = "line-reader", .value = "CLASS", .help = "Only Kafka's LineMessageReader."},
      {.name = "property", .value = "KEY=VALUE", .replaced_by = "reader-property"},
      {.name = "producer-property", .value = "KEY=VALUE", .replaced_by = "command-property"},
      {.name = "producer.config", .value = "FILE", .replaced_by = "command-config"},
  };
  for (const SettingFlag& each : setting_flags) {
    flags.push_back(each.flag);
  }
  return with_client_flags(std::move(flags));
}

Result<client::ProducerSettings> settings_from(const Arguments& arguments) {
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  for (const auto& [flag, setting] : setting_flags) {
    if (const auto value = arguments.value(flag.name)) {
      properties[std::string(setting)] = *value;
    }
  }
  if (const auto codec = arguments.value("compression-codec")) {
    properties["compression.type"] = codec->empty() ? "gzip" : *codec;
  }
  properties.emplace("client.id", "console-producer");
  auto settings = client::ProducerSettings::parse(properties);
  return settings ? std::move(settings) : usage_error("{}", settings.error().message);
}

Status choose_parser(const Arguments& arguments, ProduceJob& job) {
  BECK_TRY(arguments.excludes("json", {"key-separator", "reader-property", "reader-config"}));
  BECK_TRY(arguments.needs_one_of("keep-partition", {"json"}));
  BECK_TRY(arguments.excludes("keep-partition", {"partition"}));
  if (const auto name = arguments.value("line-reader"); name && name != line_reader_class) {
    return usage_error("--line-reader {}: beck cannot load Java classes, and knows only {}", *name,
                       line_reader_class);
  }
  if (arguments.has("json")) {
    job.parser = make_json_parser(arguments.has("keep-partition"));
    return {};
  }
  Properties from_flags = {{"topic", job.topic}};
  if (const auto separator = arguments.value("key-separator")) {
    from_flags.insert({{"parse.key", "true"}, {"key.separator", unescape(*separator)}});
  }
  BECK_ASSIGN(auto properties, PluginProperties::load(arguments, "reader-config",
                                                      std::move(from_flags), "reader-property"));
  properties.read("topic", job.topic);
  BECK_ASSIGN(job.parser, make_line_parser(properties, arguments.has("key-separator")));
  properties.warn_of_unread("reader");
  return {};
}

Status choose_input(const Arguments& arguments, ProduceJob& job) {
  BECK_TRY(arguments.at_most_one_of({"json", "delimiter", "file"}));
  BECK_TRY(arguments.excludes(
      "file", {"key-separator", "reader-property", "reader-config", "skip-invalid"}));
  const size_t max_bytes = job.settings.max_request_size;
  job.is_text = !arguments.has_any({"delimiter", "file"});
  if (const auto path = arguments.value("file")) {
    job.splitter = make_whole_splitter(max_bytes);
    job.file_name = path == "-" ? "standard input" : *path;
    job.file = Descriptor(path == "-" ? -1 : ::open(path->c_str(), O_RDONLY | O_CLOEXEC));
    if (path != "-" && !job.file) {
      return failure("cannot open {}: {}", *path, describe_errno(errno));
    }
  } else if (arguments.has("json")) {
    job.splitter = make_json_splitter(max_bytes * max_json_expansion);
    if (arguments.has("keep-partition") && !job.skips_invalid) {
      job.partition_check_splitter = make_json_splitter(max_bytes * max_json_expansion);
    }
  } else if (arguments.value("delimiter") == "") {
    return usage_error(R"(--delimiter cannot be empty; a NUL is written '\0')");
  } else {
    job.splitter = make_delimiter_splitter(unescape(arguments.value("delimiter").value_or("")),
                                           max_bytes * max_line_expansion);
  }
  return {};
}

Status produce(const Arguments& arguments, Output&) {
  std::vector<std::string> topics = arguments.values("topic");
  topics.insert(topics.end(), arguments.operands().begin(), arguments.operands().end());
  if (topics.size() > 1) {
    return usage_error("unexpected argument '{}' beside --topic {}", topics[1], topics[0]);
  }
  if (topics.empty() && !arguments.has("json")) {
    return usage_error("name the topic to write to, as in 'beck produce orders'");
  }
  ProduceJob job;
  if (!topics.empty()) {
    BECK_TRY(protocol::check_topic_name(topics[0]));
    job.topic = topics[0];
  }
  BECK_TRY(choose_parser(arguments, job));
  BECK_ASSIGN(job.partition, arguments.number<int32_t>("partition", 0));
  for (const std::string& header : arguments.values("header")) {
    const size_t equals = header.find('=');
    job.headers.emplace_back(header.substr(0, equals),
                             equals == header.npos ? std::nullopt
                                                   : std::optional(header.substr(equals + 1)));
  }
  job.empty_is_null = arguments.has("empty-is-null");
  job.is_synchronous = arguments.has("sync");
  job.skips_invalid = arguments.has("skip-invalid");
  job.shows_progress = !arguments.has("no-progress");
  BECK_ASSIGN(job.settings, settings_from(arguments));
  if (job.skips_invalid && job.settings.transactional_id) {
    return usage_error("--skip-invalid cannot be used with a transactional id, which commits all "
                       "of the input or none of it");
  }
  job.checks_ages = arguments.has("json") && !arguments.has("allow-expired");
  const int terminal = ::isatty(STDIN_FILENO) != 0 ? STDIN_FILENO : STDERR_FILENO;
  // Typed records are read ahead, so a topic that one of them names cannot be asked about.
  if (!arguments.has("yes") && can_ask(terminal) &&
      (terminal != STDIN_FILENO || !job.topic.empty())) {
    job.terminal = terminal;
  }
  job.settings.hints_at_typos = !job.terminal && ::isatty(STDERR_FILENO) != 0;
  BECK_TRY(choose_input(arguments, job));
  return run_produce_job(job);
}

} // namespace

Subcommand produce_subcommand() {
  return {.name = "produce",
          .script = "kafka-console-producer",
          .summary = "Write the lines of standard input to a topic.",
          .usage = {"TOPIC [-K SEPARATOR] [--delimiter TEXT] [FLAG]...",
                    "TOPIC --file FILE [FLAG]...", "[TOPIC] --json [--keep-partition] [FLAG]..."},
          .flags = produce_flags(),
          .max_operands = 1,
          .run = produce};
}

} // namespace beck::cmd
