#include "cmd/records/console_flags.h"

#include "base/environment.h"
#include "client/client_file.h"
#include "client/setting_names.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/confluent_scripts.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/records/plugin_flags.h"
#include "pipeline/unescape.h"
#include "registry/client/http_registry.h"

namespace beck::cmd {
namespace {

constexpr Flag console_output_flags[] = {
    {.name = "key-separator",
     .letter = 'K',
     .value = "TEXT",
     .help = "Print each record's key, then TEXT, then its value. By default only the value is "
             "printed."},
    {.name = "format",
     .letter = 'f',
     .value = "FORMAT",
     .help = "Print each record by a template: %t topic, %p partition, %o offset, %T timestamp in "
             "epoch milliseconds, %k key, %s value, %h headers, %K key length, %S value length, %R "
             "value length as 4 big-endian bytes. End FORMAT with \\n for a newline."},
    {.name = "json",
     .help = "Print each record as a JSON object on one line, with its topic, partition, offset, "
             "timestamp, key, value and headers."},
    {.name = "show-producer",
     .help = "With --json, add each record's producer id, producer epoch and sequence, and whether "
             "it was written in a transaction."},
    {.name = "plain",
     .help = "Print only the values, as into a pipe. By default a terminal also shows each "
             "record's partition, offset, time, key and headers."},
};

constexpr Flag console_formatter_flags[] = {
    {.name = "formatter-property",
     .value = "KEY=VALUE",
     .help = "Set a property of Kafka's message formatter: print.timestamp, print.partition, "
             "print.offset, print.delivery, print.headers, print.key, print.value, key.separator, "
             "line.separator, headers.separator, null.literal, key.deserializer, "
             "value.deserializer or headers.deserializer.",
     .repeats = true},
    {.name = "formatter-config",
     .value = "FILE",
     .help = "Read formatter properties, as for --formatter-property, from this file."},
    {.name = "formatter",
     .value = "CLASS",
     .help = "Format records as this class of Kafka's does. CLASS is "
             "org.apache.kafka.tools.consumer. followed by DefaultMessageFormatter (the default), "
             "LoggingMessageFormatter, NoOpMessageFormatter or the name of one for an internal "
             "topic, such as OffsetsMessageFormatter. It may also be one of Confluent's "
             "three for schemas, such as io.confluent.kafka.formatter.AvroMessageFormatter."},
    {.name = "key-deserializer",
     .value = "CLASS",
     .help = "Decode keys as this deserializer of Kafka's does, such as "
             "org.apache.kafka.common.serialization.LongDeserializer. By default keys are printed "
             "as bytes."},
    {.name = "value-deserializer",
     .value = "CLASS",
     .help = "Decode values as this deserializer of Kafka's does, such as "
             "org.apache.kafka.common.serialization.LongDeserializer. By default values are "
             "printed as bytes."},
    {.name = "enable-systest-events",
     .help = "Print shutdown_complete before exiting, as Kafka's system tests expect."},
};

constexpr Flag console_old_flags[] = {
    {.name = "property", .value = "KEY=VALUE", .replaced_by = "formatter-property"},
    {.name = "consumer-property", .value = "KEY=VALUE", .replaced_by = "command-property"},
};

Result<pipeline::PluginProperties> formatter_properties_from(const Arguments& arguments) {
  Properties from_flags;
  if (const auto separator = arguments.value("key-separator")) {
    from_flags = {{"print.key", "true"}, {"key.separator", pipeline::unescape(*separator)}};
  }
  for (const std::string part : {"key", "value"}) {
    if (const auto name = arguments.value(part + "-deserializer"); name && !name->empty()) {
      from_flags[part + ".deserializer"] = *name;
    }
  }
  return plugin_properties_from(arguments, "formatter-config", std::move(from_flags),
                                "formatter-property");
}

/// By schema::RecordPart: whether Kafka's formatter prints it as it gets it.
std::array<bool, 2> parts_printed_as_bytes(pipeline::PluginProperties& properties) {
  const auto is_printed = [&](const std::string& part, std::string_view otherwise) {
    return to_lower(trim(properties.find("print." + part).value_or(std::string(otherwise)))) ==
               "true" &&
           properties.find(part + ".deserializer").value_or("").empty();
  };
  return {is_printed("key", "false"), is_printed("value", "true")};
}

Result<std::unique_ptr<pipeline::RecordDecoder>>
decoder_for(std::optional<pipeline::DecodeOptions> options,
            Result<registry::RegistryClient> schemas) {
  if (!options) {
    return nullptr;
  }
  if (!options->is_optional) {
    BECK_TRY(schemas);
  }
  return std::make_unique<pipeline::RecordDecoder>(*std::move(options),
                                                   failing_only_if_asked(std::move(schemas)));
}

void decode_first(RecordPresentation& presentation, std::optional<std::string> id_separator) {
  if (presentation.decoder) {
    presentation.formatter = pipeline::after_decoding(
        *presentation.decoder, std::move(presentation.formatter), std::move(id_separator));
  }
}

/// Confluent's formatters are Kafka's default one, for parts that must have a schema.
Result<RecordPresentation> kafka_presentation(const Arguments& arguments,
                                              pipeline::PluginProperties& properties,
                                              Result<registry::RegistryClient> schemas) {

  const std::string class_name = arguments.value("formatter").value_or("");
  const bool is_confluents =
      find_confluent(&ConfluentScripts::formatter_class, class_name) != nullptr;
  const DecodedOutput output{.shows = parts_printed_as_bytes(properties),
                             .is_terminal = Output::is_terminal()};
  BECK_ASSIGN(auto options, decode_options_from(arguments, output));
  std::optional<std::string> id_separator;
  if (is_confluents) {
    options = {.style = schema::JsonStyle::console};
    for (size_t part = 0; part < output.shows.size(); ++part) {
      options->parts[part] = {.by_id = output.shows[part], .needs_id = true};
    }
    bool prints_ids = false;
    properties.read("print.schema.ids", prints_ids);
    const std::string separator = properties.find("schema.id.separator").value_or("\t");
    id_separator = prints_ids ? std::optional(separator) : std::nullopt;
  }
  RecordPresentation presentation;
  BECK_ASSIGN(presentation.decoder, decoder_for(std::move(options), std::move(schemas)));
  BECK_ASSIGN(presentation.formatter,
              pipeline::make_kafka_formatter(is_confluents ? "" : class_name, properties,
                                             output.is_terminal));
  properties.warn_of_unread("formatter");
  decode_first(presentation, std::move(id_separator));
  return presentation;
}

/// By a template, as JSON, or else for a person at a terminal.
Result<RecordPresentation> own_presentation(const Arguments& arguments,
                                            Result<registry::RegistryClient> schemas,
                                            bool has_many_topics) {
  const bool is_terminal = Output::is_terminal();
  const auto format = arguments.value("format");
  const auto shows = [&](schema::RecordPart part) {
    return !format || pipeline::template_shows(*format, part);
  };
  // What a command gets must not depend on where its output goes.
  BECK_ASSIGN(auto options, decode_options_from(
                                arguments, {.shows = {shows(schema::RecordPart::key),
                                                      shows(schema::RecordPart::value)},
                                            .is_json = arguments.has("json"),
                                            .is_terminal = is_terminal && !arguments.has("exec")}));
  RecordPresentation presentation;
  BECK_ASSIGN(presentation.decoder, decoder_for(std::move(options), std::move(schemas)));
  if (format) {
    BECK_ASSIGN(presentation.formatter, pipeline::make_template_formatter(*format, is_terminal));
    decode_first(presentation, std::nullopt);
  } else if (arguments.has_any({"json", "exec"})) {
    presentation.formatter = pipeline::make_json_formatter(is_terminal, presentation.decoder.get(),
                                                           arguments.has("show-producer"));
  } else {
    const bool has_colour = !variable_named("NO_COLOR") && variable_named("TERM") != "dumb";
    presentation.formatter =
        pipeline::make_terminal_formatter(presentation.decoder.get(), has_many_topics, has_colour);
  }
  return presentation;
}

} // namespace

FlagGroup record_output_group() {
  return {"Output", console_output_flags};
}

FlagGroup formatter_group() {
  return {"Kafka's formatters", console_formatter_flags};
}

FlagGroup old_console_spellings_group() {
  return old_spellings_group(console_old_flags);
}

Status merge_group(const Arguments& arguments, Properties& properties, bool skips_records) {
  std::set<std::string> groups;
  if (const auto group = arguments.value("group")) {
    groups.insert(*group);
  }
  BECK_ASSIGN(const Properties on_command_line, arguments.properties("command-property"));
  // One from $BECK_CLIENT_CONFIG is only a default.
  if (on_command_line.contains("group.id") ||
      (arguments.has("command-config") && properties.contains("group.id"))) {
    groups.insert(properties["group.id"]);
  }
  if (const auto path = arguments.value("command-config");
      path && on_command_line.contains("group.id")) {
    BECK_ASSIGN(Properties in_file, client::read_client_file(*path));
    groups.insert(in_file.emplace("group.id", properties["group.id"]).first->second);
  }
  if (groups.size() > 1) {
    return usage_error("--group and the group.id settings disagree: '{}'",
                       fmt::join(groups, "', '"));
  }
  if (!groups.empty()) {
    properties["group.id"] = *groups.begin();
  } else if ((skips_records || has_search_terms(arguments) || is_counting(arguments)) &&
             properties.erase("group.id") > 0) {
    print_notice(fmt::format("reading without the group.id of {}, which this command would move "
                             "past records that it does not print; give -g to join that group",
                             properties.contains(client::profile_setting) ? "the profile"
                                                                          : "$BECK_CLIENT_CONFIG"));
  }
  return {};
}

void add_default_settings(const Arguments& arguments, Properties tool_defaults,
                          Properties& properties) {
  properties.insert(arguments.default_settings.begin(), arguments.default_settings.end());
  properties.merge(tool_defaults);
}

Result<pipeline::StopConditions> limits_from(const Arguments& arguments) {
  BECK_ASSIGN(const auto max_records, arguments.number<int64_t>("max-messages", -1));
  BECK_ASSIGN(const auto timeout_ms, arguments.number<int64_t>("timeout-ms"));
  return pipeline::StopConditions{.max_records = max_records >= 0 ? *max_records : INT64_MAX,
                                  .idle_timeout_ms = timeout_ms >= 0 ? timeout_ms : std::nullopt};
}

void print_summary(const Arguments& arguments, const pipeline::ReadSummary& summary,
                   bool says_total, Output& output) {
  if (summary.is_output_lost) {
    return;
  }
  if (says_total) {
    std::fputs(fmt::format("Processed a total of {} messages\n", summary.records).c_str(), stderr);
  }
  if (arguments.has("enable-systest-events")) {
    output.write("shutdown_complete\n");
  }
}

void RecordPresentation::require_registry() {
  if (decoder) {
    decoder->require_registry();
  }
  if (search) {
    search->decoder().require_registry();
  }
}

Status RecordPresentation::conclude(Output& output) const {
  if (count) {
    count->print(output);
  }
  return with_decoding_faults(search ? search->conclude({}, output) : Status(), decoder.get());
}

Result<RecordPresentation> presentation_from(const Arguments& arguments, Properties& client,
                                             bool has_many_topics) {
  const Arguments::Names kafkas_flags = {"formatter",        "formatter-property",
                                         "formatter-config", "key-separator",
                                         "key-deserializer", "value-deserializer"};
  BECK_TRY(arguments.at_most_one_of({"json", "format", "exec"}));
  for (const std::string_view flag : {"json", "format", "exec", "count", "count-by"}) {
    BECK_TRY(arguments.excludes(flag, kafkas_flags));
  }
  BECK_TRY(arguments.excludes("key-format", {"key-deserializer"}));
  BECK_TRY(arguments.excludes("value-format", {"value-deserializer"}));
  BECK_TRY(arguments.needs_one_of("show-producer", {"json"}));
  BECK_ASSIGN(pipeline::PluginProperties properties, formatter_properties_from(arguments));
  const Properties for_registry = properties.extract(registry::is_registry_setting);

  std::optional<Search> search;
  if (has_search_terms(arguments) || is_counting(arguments)) {
    Properties unchanged = client;
    BECK_ASSIGN(search, Search::from(arguments, registry_from(arguments, unchanged, for_registry)));
  }
  auto schemas = registry_from(arguments, client, for_registry);
  RecordPresentation presentation;
  if (is_counting(arguments)) {
    BECK_ASSIGN(presentation.count, Count::from(arguments, *search));
    presentation.formatter = presentation.count->formatter();
  } else if (arguments.has_any({"json", "format", "exec"}) ||
             (Output::is_terminal() && !arguments.has("plain") &&
              !arguments.has_any(kafkas_flags))) {
    BECK_ASSIGN(presentation, own_presentation(arguments, std::move(schemas), has_many_topics));
  } else {
    BECK_ASSIGN(presentation, kafka_presentation(arguments, properties, std::move(schemas)));
  }
  presentation.search = std::move(search);
  return presentation;
}

} // namespace beck::cmd
