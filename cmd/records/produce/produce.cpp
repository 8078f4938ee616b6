#include "cmd/cli/client_flags.h"
#include "cmd/cli/confluent_scripts.h"
#include "cmd/cli/progress.h"
#include "cmd/cli/question.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/records/plugin_flags.h"
#include "cmd/records/produce/encode_flags.h"
#include "cmd/records/produce/load_flags.h"
#include "cmd/subcommands.h"
#include "pipeline/produce/produce_job.h"
#include "pipeline/unescape.h"
#include "protocol/topic_name.h"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr std::string_view line_reader_class = "org.apache.kafka.tools.LineMessageReader";
/// How much longer than its record a text may be. A control character takes six in JSON.
constexpr size_t max_line_expansion = 2;
constexpr size_t max_json_expansion = 7;
/// And so much more for a text that is encoded, since a payload has no names in it.
constexpr size_t max_encoded_expansion = 4;

constexpr Flag destination_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic to write to. The topic can also be given as an argument."},
    {.name = "partition",
     .letter = 'p',
     .value = "NUMBER",
     .help =
         "Write every record to this partition. By default a record's key chooses its partition."},
    {.name = "keep-partition",
     .help = "With --json, write each record to the partition that its \"partition\" field names."},
    yes_flag,
};

constexpr Flag input_flags[] = {
    {.name = "key-separator",
     .letter = 'K',
     .value = "TEXT",
     .help = "Split each line at the first TEXT into a key and a value. By default the whole line "
             "is the value, and the key is null."},
    {.name = "header",
     .letter = 'H',
     .value = "KEY=VALUE",
     .help = "Add this header to every record. A KEY without '=' has a null value.",
     .repeats = true},
    {.name = "empty-is-null",
     .letter = 'Z',
     .help = "Send an empty key or value as null. A null value is a tombstone."},
    {.name = "delimiter",
     .value = "TEXT",
     .help = "Split the input into records at TEXT instead of at newlines, and keep every other "
             "byte. TEXT may have escapes such as \\0."},
    {.name = "file",
     .value = "FILE",
     .help = "Send the whole of FILE as one record. A FILE of - is standard input."},
    {.name = "json",
     .help = "Read records as JSON objects, as 'beck consume --json', 'kcat -J', rpk or kcl "
             "prints them. An object may span several lines."},
    {.name = "allow-expired",
     .help = "With --json, also write records whose timestamps are older than the topic's "
             "retention.ms. By default they are refused."},
    {.name = "skip-invalid",
     .help = "Skip a malformed or oversized line instead of stopping, and exit with 1 at the end."},
};

constexpr Flag delivery_flags[] = {
    {.name = "compression-codec",
     .letter = 'z',
     .value = "CODEC",
     .help = "Compress batches with none, gzip, snappy, lz4 or zstd. The default is none; the flag "
             "without a CODEC means gzip.",
     .takes_if = [](std::string_view word) { return !!record::compression_named(word); },
     .choices = "none,gzip,snappy,lz4,zstd"},
    {.name = "transactional-id",
     .value = "ID",
     .help = "Write the whole input in one transaction, so that all of it is committed or none "
             "(transactional.id)."},
    {.name = "sync",
     .help = "Wait for each record's acknowledgement before sending the next record."},
    {.name = "rate",
     .value = "COUNT",
     .help =
         "Send at most this many records a second, evenly spaced. By default there is no limit."},
    no_progress_flag,
};

constexpr Flag line_reader_flags[] = {
    {.name = "reader-property",
     .value = "KEY=VALUE",
     .help = "Set a property of Kafka's line reader, which splits each line: parse.key, "
             "key.separator, parse.headers, headers.delimiter, headers.separator, "
             "headers.key.separator, null.marker or ignore.error.",
     .repeats = true},
    {.name = "reader-config",
     .value = "FILE",
     .help = "Read line reader properties, as for --reader-property, from this file."},
    {.name = "line-reader",
     .value = "CLASS",
     .help = "The class that reads lines. It is the default, "
             "org.apache.kafka.tools.LineMessageReader, or one of Confluent's three for schemas, "
             "such as io.confluent.kafka.formatter.AvroMessageReader."},
};

constexpr Flag producer_setting_flags[] = {
    {.name = "request-required-acks",
     .value = "ACKS",
     .help = "How many replicas must acknowledge a record: 0, 1 or all (acks). The default is all.",
     .choices = "0,1,all"},
    {.name = "timeout",
     .value = "MS",
     .help = "How many milliseconds a batch waits for more records (linger.ms). The default is 5."},
    {.name = "batch-size",
     .value = "BYTES",
     .help = "The size in bytes at which a batch is full (batch.size). The default is 262144."},
    {.name = "max-memory-bytes",
     .value = "BYTES",
     .help = "How many bytes of records may wait to be acknowledged (buffer.memory). The default "
             "is 33554432."},
    {.name = "message-send-max-retries",
     .value = "COUNT",
     .help = "How many times a failed batch is retried (retries). By default only "
             "delivery.timeout.ms limits retries."},
    {.name = "retry-backoff-ms",
     .value = "MS",
     .help = "How many milliseconds to wait before the first retry (retry.backoff.ms). The default "
             "is 100."},
    {.name = "request-timeout-ms",
     .value = "MS",
     .help = "How many milliseconds a broker has to answer a request (request.timeout.ms). The "
             "default is 30000."},
    {.name = "max-block-ms",
     .value = "MS",
     .help = "How many milliseconds to wait for the topic to exist (max.block.ms). The default is "
             "60000."},
    {.name = "metadata-expiry-ms",
     .value = "MS",
     .help = "How many milliseconds pass between checks for new partitions (metadata.max.age.ms). "
             "The default is 300000."},
    {.name = "socket-buffer-size",
     .value = "BYTES",
     .help = "The size in bytes of the TCP send buffer (send.buffer.bytes). By default the kernel "
             "chooses."},
};

constexpr Flag old_produce_flags[] = {
    {.name = "max-partition-memory-bytes",
     .value = "BYTES",
     .help = "Deprecated; it sets batch.size, and overrides --batch-size."},
    {.name = "property", .value = "KEY=VALUE", .replaced_by = "reader-property"},
    {.name = "producer-property", .value = "KEY=VALUE", .replaced_by = "command-property"},
    {.name = "producer.config", .value = "FILE", .replaced_by = "command-config"},
};

/// Flags that are another way to give a client setting. Of two for one setting, the later wins.
constexpr std::pair<std::string_view, std::string_view> setting_of_flag[] = {
    {"transactional-id", "transactional.id"},
    {"request-required-acks", "acks"},
    {"timeout", "linger.ms"},
    {"batch-size", "batch.size"},
    {"max-partition-memory-bytes", "batch.size"},
    {"max-memory-bytes", "buffer.memory"},
    {"message-send-max-retries", "retries"},
    {"retry-backoff-ms", "retry.backoff.ms"},
    {"request-timeout-ms", "request.timeout.ms"},
    {"max-block-ms", "max.block.ms"},
    {"metadata-expiry-ms", "metadata.max.age.ms"},
    {"socket-buffer-size", "send.buffer.bytes"},
};

Result<client::ProducerSettings> producer_settings_from(const Arguments& arguments,
                                                        Properties properties) {
  for (const auto& [flag, setting] : setting_of_flag) {
    if (const auto value = arguments.value(flag)) {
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

Result<Encoding> choose_parser(const Arguments& arguments, pipeline::ProduceOptions& options) {
  BECK_TRY(arguments.excludes("json", {"key-separator", "reader-property", "reader-config"}));
  BECK_TRY(arguments.needs_one_of("keep-partition", {"json"}));
  BECK_TRY(arguments.excludes("keep-partition", {"partition"}));
  if (const auto name = arguments.value("line-reader");
      name && name != line_reader_class &&
      find_confluent(&ConfluentScripts::reader_class, *name) == nullptr) {
    return usage_error("--line-reader {}: beck cannot load Java classes, and knows only {} and "
                       "Confluent's readers",
                       *name, line_reader_class);
  }
  BECK_TRY(check_loading_flags(arguments));
  if (arguments.has_any({"key-field", "csv"})) {
    // Their parsers need the schemas, and come with the splitter.
    return Encoding::from(arguments, nullptr, options.defaults.topic);
  }
  if (arguments.has("json")) {
    BECK_ASSIGN(Encoding encoding, Encoding::from(arguments, nullptr, options.defaults.topic));
    options.parser = pipeline::make_json_parser(
        {.keeps_partition = arguments.has("keep-partition"),
         .nests = {encoding.parts[0].takes_json(), encoding.parts[1].takes_json()}});
    return encoding;
  }
  Properties from_flags = {{"topic", options.defaults.topic}};
  if (const auto separator = arguments.value("key-separator")) {
    from_flags.insert({{"parse.key", "true"}, {"key.separator", pipeline::unescape(*separator)}});
  }
  BECK_ASSIGN(auto properties, plugin_properties_from(arguments, "reader-config",
                                                      std::move(from_flags), "reader-property"));
  properties.read("topic", options.defaults.topic);
  BECK_ASSIGN(Encoding encoding, Encoding::from(arguments, &properties, options.defaults.topic));
  const bool skips_blank_lines =
      arguments.has("key-separator") ||
      (encoding.parts[1].takes_json() && !arguments.has_any({"empty-is-null", "file"}));
  BECK_ASSIGN(options.parser, pipeline::make_line_parser(properties, skips_blank_lines));
  properties.warn_of_unread("reader");
  return encoding;
}

/// Whether the input is nothing but JSON values, which may then be laid out in any way.
bool is_only_json_values(const Arguments& arguments, const pipeline::ProduceOptions& options) {
  const pipeline::DataFormatPointer& format = options.defaults.formats[1];
  return format &&
         !arguments.has_any({"key-separator", "reader-property", "reader-config", "line-reader",
                             "delimiter", "empty-is-null"}) &&
         !format->takes_arrays();
}

Status check_input_flags(const Arguments& arguments) {
  BECK_TRY(arguments.at_most_one_of({"json", "delimiter", "file"}));
  BECK_TRY(arguments.excludes(
      "file", {"key-separator", "reader-property", "reader-config", "skip-invalid"}));
  if (arguments.value("delimiter") == "") {
    return usage_error(R"(--delimiter cannot be empty; a NUL is written '\0')");
  }
  return {};
}

Status choose_input(const Arguments& arguments, const Encoding& encoding,
                    pipeline::ProduceOptions& options) {
  const auto& [key_format, value_format] = options.defaults.formats;
  const bool is_encoded = key_format || value_format;
  const size_t max_bytes =
      options.settings.max_request_size * (is_encoded ? max_encoded_expansion : 1);
  const size_t max_nesting =
      is_encoded ? JsonDocument::max_depth : pipeline::JsonSplitting().max_nesting;
  options.is_text =
      !arguments.has_any({"delimiter", "file"}) || (value_format && value_format->is_json());
  if (arguments.has_any({"key-field", "csv"})) {
    return choose_loader(arguments, encoding, max_bytes * max_line_expansion, options);
  }
  if (const auto path = arguments.value("file")) {
    options.splitter = pipeline::make_whole_splitter(max_bytes);
    options.file_name = path == "-" ? "standard input" : *path;
    options.file = Descriptor(path == "-" ? -1 : ::open(path->c_str(), O_RDONLY | O_CLOEXEC));
    if (path != "-" && !options.file) {
      return failure("cannot open {}: {}", *path, describe_errno(errno));
    }
  } else if (arguments.has("json")) {
    options.splitter = pipeline::make_json_splitter(max_bytes * max_json_expansion, {max_nesting});
    if (arguments.has("keep-partition") && !options.skips_invalid) {
      options.partition_check_splitter =
          pipeline::make_json_splitter(max_bytes * max_json_expansion, {max_nesting});
    }
  } else if (is_only_json_values(arguments, options)) {
    options.splitter = pipeline::make_json_splitter(
        max_bytes * max_line_expansion,
        {max_nesting,
         [&format = *value_format](std::string_view line) { return format.parse_ahead(line); }});
  } else {
    options.splitter = pipeline::make_delimiter_splitter(
        pipeline::unescape(arguments.value("delimiter").value_or("")),
        max_bytes * max_line_expansion);
  }
  return {};
}

Status produce(const Arguments& arguments, Output&) {
  std::vector<std::string> topics = arguments.values("topic");
  topics.insert(topics.end(), arguments.operands().begin(), arguments.operands().end());
  if (topics.size() > 1 &&
      (topics[1].ends_with(".csv") || ::access(topics[1].c_str(), F_OK) == 0)) {
    return usage_error("produce reads standard input; to load the file, write <{}", topics[1]);
  }
  if (topics.size() > 1) {
    return usage_error("unexpected argument '{}' beside --topic {}", topics[1], topics[0]);
  }
  if (topics.empty() && !arguments.has("json")) {
    return usage_error("name the topic to write to, as in 'beck produce orders'");
  }
  pipeline::ProduceOptions options;
  if (!topics.empty()) {
    BECK_TRY(protocol::check_topic_name(topics[0]));
    options.defaults.topic = topics[0];
  }
  BECK_ASSIGN(Encoding encoding, choose_parser(arguments, options));
  BECK_ASSIGN(options.defaults.partition, arguments.number<int32_t>("partition", 0));
  for (const std::string& header : arguments.values("header")) {
    const size_t equals = header.find('=');
    options.defaults.headers.emplace_back(
        header.substr(0, equals),
        equals == header.npos ? std::nullopt : std::optional(header.substr(equals + 1)));
  }
  options.defaults.empty_is_null = arguments.has("empty-is-null");
  options.is_synchronous = arguments.has("sync");
  BECK_ASSIGN(options.records_per_second, arguments.number<int32_t>("rate", 1));
  options.skips_invalid = arguments.has("skip-invalid");
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  auto schemas =
      failing_only_if_asked(registry_from(arguments, properties, encoding.registry_settings));
  BECK_ASSIGN(options.settings, producer_settings_from(arguments, std::move(properties)));
  if (options.skips_invalid && options.settings.transactional_id) {
    return usage_error("--skip-invalid cannot be used with a transactional id, which commits all "
                       "of the input or none of it");
  }
  options.checks_ages = arguments.has("json") && !arguments.has("allow-expired");
  const int terminal = ::isatty(STDIN_FILENO) != 0 ? STDIN_FILENO : STDERR_FILENO;
  // Typed records are read ahead, so a topic that one of them names cannot be asked about.
  if (!arguments.has("yes") && can_ask(terminal) &&
      (terminal != STDIN_FILENO || !options.defaults.topic.empty())) {
    options.ask = [terminal](std::string_view question) { return ask(question, terminal); };
  }
  options.settings.hints_at_typos = !options.ask && ::isatty(STDERR_FILENO) != 0;
  BECK_TRY(check_input_flags(arguments));
  BECK_ASSIGN(options.defaults.formats, encoding.make_formats(schemas));
  BECK_TRY(choose_input(arguments, encoding, options));
  net::EventLoop loop;
  Progress progress(loop);
  options.progress = arguments.has("no-progress") ? nullptr : &progress;
  Status status = pipeline::run_produce_job(loop, options);
  warn_of_missing_key_field(arguments, options);
  return status;
}

} // namespace

Subcommand produce_subcommand() {
  return {
      .name = "produce",
      .script = "kafka-console-producer",
      .summary = "Write the lines of standard input to a topic.",
      .usage = {"TOPIC [-K SEPARATOR] [--delimiter TEXT] [FLAG]...", "TOPIC --file FILE [FLAG]...",
                "TOPIC --key-field PATH [FLAG]...", "TOPIC --csv [--key-field COLUMN] [FLAG]...",
                "[TOPIC] --json [--keep-partition] [FLAG]..."},
      .examples = {{"Write one record.", "echo hello | beck produce orders"},
                   {"Write lines of the form KEY:VALUE, compressed and with a header.",
                    "beck produce orders -K: -z zstd -H source=import <keyed.txt"},
                   {"Load JSON Lines or an array, with a field of each value as its key.",
                    "beck produce orders --key-field .customer.id <orders.jsonl"},
                   {"Load a spreadsheet, at 100 rows a second.",
                    "beck produce orders --csv --key-field id --rate 100 <orders.csv"},
                   {"Encode JSON as Avro.",
                    "beck produce orders --value-schema order.avsc <orders.jsonl"},
                   {"Copy a topic, with its keys, headers, timestamps and partitions.",
                    "beck consume orders -e --json | beck produce copy --json --keep-partition"}},
      .flag_groups = {{"Where to write", destination_flags},
                      {"Input", input_flags},
                      loading_group(),
                      encoding_group(),
                      {"Delivery", delivery_flags},
                      connection_group(),
                      {"Kafka's line reader", line_reader_flags},
                      {"Kafka's flags for producer settings, which -X also sets",
                       producer_setting_flags},
                      old_spellings_group(old_produce_flags)},
      .max_operands = 1,
      .run = produce};
}

} // namespace beck::cmd
