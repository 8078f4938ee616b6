#include "cmd/records/produce/encode_flags.h"

#include "cmd/cli/confluent_scripts.h"
#include "cmd/cli/decode_flags.h"
#include "cmd/cli/registry_flags.h"
#include "registry/client/http_registry.h"

namespace beck::cmd {
namespace {

using pipeline::SchemaFile;
using pipeline::WriterSchema;
using schema::RecordPart;

constexpr Flag encoding_flags[] = {
    {.name = "value-schema",
     .value = "SCHEMA_FILE",
     .help = "Check each value, given as JSON, against a schema, and encode it with the schema's "
             "id. SCHEMA_FILE "
             "is an .avsc, .proto or .json file to register, an id, or latest for the subject's "
             "latest version."},
    {.name = "key-schema",
     .value = "SCHEMA_FILE",
     .help = "Check each key, given as JSON, against a schema, and encode it with the schema's id. "
             "SCHEMA_FILE "
             "is an .avsc, .proto or .json file to register, an id, or latest for the subject's "
             "latest version."},
    {.name = "value-subject",
     .value = "SUBJECT",
     .help = "The subject of --value-schema. The default is TOPIC-value."},
    {.name = "key-subject",
     .value = "SUBJECT",
     .help = "The subject of --key-schema. The default is TOPIC-key."},
    {.name = "value-message",
     .value = "NAME",
     .help = "The Protobuf message of --value-schema to encode. The default is the file's first."},
    {.name = "key-message",
     .value = "NAME",
     .help = "The Protobuf message of --key-schema to encode. The default is the file's first."},
    {.name = "value-format",
     .value = "FORMAT",
     .help = "Encode each value, with no schema id, from text, json, hex, base64, int32, int64, "
             "double, uuid, "
             "avro:FILE or protobuf:FILE:MESSAGE. By default values are sent as they are.",
     .choices = pipeline::data_format_choices},
    {.name = "key-format",
     .value = "FORMAT",
     .help = "Encode each key, with no schema id, from text, json, hex, base64, int32, int64, "
             "double, uuid, "
             "avro:FILE or protobuf:FILE:MESSAGE. By default keys are sent as they are.",
     .choices = pipeline::data_format_choices},
    json_style_flag,
    registry_flag,
};

Result<PartEncoding> encoding_in_flags(const Arguments& arguments, RecordPart part,
                                       const std::string& topic) {
  const auto flag = [&](std::string_view name) {
    return fmt::format("{}-{}", name_of(part), name);
  };
  BECK_TRY(arguments.excludes(flag("schema"), {flag("format")}));
  BECK_TRY(arguments.needs_one_of(flag("subject"), {flag("schema")}));
  BECK_TRY(arguments.needs_one_of(flag("message"), {flag("schema")}));
  PartEncoding encoding;
  BECK_ASSIGN(encoding.format, data_format_from(arguments, part));
  const auto given = arguments.value(flag("schema"));
  if (!given) {
    return encoding;
  }
  WriterSchema& wanted = encoding.schema.emplace(
      WriterSchema{.id = parse_number<int32_t>(*given),
                   .subject = arguments.value(flag("subject")).value_or(""),
                   .topic = topic,
                   .part = part,
                   .codec = {.message = arguments.value(flag("message")).value_or("")}});
  BECK_ASSIGN(wanted.codec.style, json_style_from(arguments));
  if (!wanted.id && *given != "latest") {
    if (!SchemaFile::is_named_like_one(*given)) {
      return usage_error("--{} takes latest, an id, or a file that ends in .avsc, .proto or .json",
                         flag("schema"));
    }
    BECK_ASSIGN(wanted.file, SchemaFile::read(*given));
  }
  return encoding;
}

Status read_reference_list(const std::string& text,
                           std::vector<registry::SchemaReference>& references) {
  JsonDocument document;
  BECK_ASSIGN(const JsonValue* object, document.parse(fmt::format(R"({{"references":{}}})", text)));
  BECK_ASSIGN(const auto holder, registry::Definition::read(*object));
  references = holder.references;
  return {};
}

/// From the properties of Confluent's reader, such as value.schema.
Result<WriterSchema> schema_in_properties(pipeline::PluginProperties& reader, schema::Format format,
                                          RecordPart part, const std::string& topic) {
  const auto name = [&](std::string_view rest) {
    return fmt::format("{}.{}", name_of(part), rest);
  };
  WriterSchema wanted{.topic = topic, .part = part, .codec = {.style = schema::JsonStyle::console}};
  bool uses_latest = false;
  reader.read("auto.register", wanted.registers);
  reader.read("auto.register.schemas", wanted.registers);
  reader.read("normalize.schemas", wanted.normalizes);
  reader.read("use.latest.version", uses_latest);
  reader.read(name("schema.full.name"), wanted.codec.message);
  const auto strategy = schema::subject_strategy_named(
      reader.find(name("subject.name.strategy")).value_or("TopicNameStrategy"));
  if (!strategy) {
    return usage_error(
        "{}: beck knows TopicNameStrategy, RecordNameStrategy and TopicRecordNameStrategy",
        name("subject.name.strategy"));
  }
  wanted.strategy = *strategy;
  const auto [id, text, path, references] =
      std::tuple(reader.find(name("schema.id")), reader.find(name("schema")),
                 reader.find(name("schema.file")), reader.find(name("refs")));
  wanted.id = parse_number<int32_t>(id.value_or(""));
  if (id ? !wanted.id : !text && !path && !uses_latest) {
    return usage_error("give the schema with --property {0}=TEXT, {0}.file=FILE or {0}.id=NUMBER",
                       name("schema"));
  }
  if (id || (uses_latest && (!wanted.registers || (!text && !path)))) {
    return wanted;
  }
  BECK_ASSIGN(wanted.file, text ? Result<SchemaFile>(
                                      SchemaFile{name("schema"), {.format = format, .text = *text}})
                                : SchemaFile::read(*path, format));
  if (const Status read =
          read_reference_list(references.value_or("[]"), wanted.file->definition.references);
      !read) {
    return usage_error("{}: {}", name("refs"), read.error().message);
  }
  return wanted;
}

/// Confluent's reader gives keys a schema too, unless they are to be written as Kafka's serializers
/// do.
Result<PartEncoding> key_encoding_in_properties(pipeline::PluginProperties& reader,
                                                schema::Format format, const std::string& topic) {
  constexpr std::pair<std::string_view, std::string_view> serializers[] = {
      {".StringSerializer", "text"},
      {".IntegerSerializer", "int32"},
      {".LongSerializer", "int64"},
      {".DoubleSerializer", "double"}};
  PartEncoding encoding;
  const auto serializer = reader.find("key.serializer");
  if (!serializer) {
    BECK_ASSIGN(encoding.schema, schema_in_properties(reader, format, RecordPart::key, topic));
    return encoding;
  }
  for (const auto& [ending, name] : serializers) {
    if (serializer->ends_with(ending)) {
      BECK_ASSIGN(encoding.format, pipeline::make_data_format(name, schema::JsonStyle::console));
      return encoding;
    }
  }
  return usage_error(
      "key.serializer {}: beck cannot load Java classes, and knows only Kafka's for strings, "
      "integers, longs and doubles",
      *serializer);
}

} // namespace

FlagGroup encoding_group() {
  return {"Schemas and formats", encoding_flags};
}

Result<Encoding> Encoding::from(const Arguments& arguments, pipeline::PluginProperties* reader,
                                const std::string& topic) {
  Encoding encoding;
  auto& [key, value] = encoding.parts;
  BECK_ASSIGN(key, encoding_in_flags(arguments, RecordPart::key, topic));
  BECK_ASSIGN(value, encoding_in_flags(arguments, RecordPart::value, topic));
  if (reader == nullptr) {
    return encoding;
  }
  const bool has_keys = to_lower(trim(reader->find("parse.key").value_or(""))) == "true";
  if (!has_keys && (key.schema || key.format)) {
    return usage_error("--key-{} needs keys; give --key-separator, --key-field or --json",
                       key.schema ? "schema" : "format");
  }
  encoding.registry_settings = reader->extract(registry::is_registry_setting);
  if (const auto* twin = find_confluent(&ConfluentScripts::reader_class,
                                        arguments.value("line-reader").value_or(""))) {
    if (has_keys && !key.schema && !key.format) {
      BECK_ASSIGN(key, key_encoding_in_properties(*reader, twin->format, topic));
    }
    if (!value.schema && !value.format) {
      BECK_ASSIGN(value.schema,
                  schema_in_properties(*reader, twin->format, RecordPart::value, topic));
    }
  }
  return encoding;
}

Result<std::array<pipeline::DataFormatPointer, 2>>
Encoding::make_formats(registry::RegistryClient& registry) {
  std::array<pipeline::DataFormatPointer, 2> formats;
  for (size_t index = 0; index < parts.size(); ++index) {
    auto& [format, wanted, found] = parts[index];
    auto made = wanted ? wanted->make_format(registry, &found) : std::move(format);
    if (!made) {
      return made.error().within(fmt::format("the {} schema", name_of(wanted->part)));
    }
    formats[index] = *std::move(made);
  }
  return formats;
}

} // namespace beck::cmd
