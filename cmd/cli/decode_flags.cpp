#include "cmd/cli/decode_flags.h"

#include "base/readable.h"
#include "cmd/cli/registry_flags.h"

namespace beck::cmd {
namespace {

using schema::RecordPart;

constexpr Flag decoding_flags[] = {
    {.name = "decode",
     .help = "Print Avro, Protobuf and JSON Schema keys and values as JSON, by the schema id that "
             "each has. "
             "This is the default on a terminal and with --registry. With --json, JSON is nested "
             "instead of "
             "quoted."},
    {.name = "no-decode", .help = "Print keys and values as they are stored, on a terminal too."},
    {.name = "key-format",
     .value = "FORMAT",
     .help = "Decode keys that have no schema id as text, json, hex, base64, int32, int64, double, "
             "uuid, "
             "avro:FILE or protobuf:FILE:MESSAGE. By default they are printed as bytes.",
     .choices = pipeline::data_format_choices},
    {.name = "value-format",
     .value = "FORMAT",
     .help = "Decode values that have no schema id as text, json, hex, base64, int32, int64, "
             "double, uuid, "
             "avro:FILE or protobuf:FILE:MESSAGE. By default they are printed as bytes.",
     .choices = pipeline::data_format_choices},
    json_style_flag,
    registry_flag,
};

constexpr Flag search_format_flags[] = {
    {.name = "no-decode",
     .help = "Search keys and values as they are stored, whatever schema they have."},
    {.name = "key-format",
     .value = "FORMAT",
     .help =
         "Decode keys for --key as this format of 'beck consume', such as int64. The keys that are "
         "written stay as they are.",
     .choices = pipeline::data_format_choices},
    {.name = "value-format",
     .value = "FORMAT",
     .help = "Decode values for --grep and --where as this format of 'beck consume', such as "
             "avro:FILE. The "
             "values that are written stay as they are.",
     .choices = pipeline::data_format_choices},
    json_style_flag,
};

} // namespace

FlagGroup decoding_group() {
  return {"Schemas and formats", decoding_flags};
}

FlagGroup search_formats_group() {
  return {"Finding records", search_format_flags};
}

Result<schema::JsonStyle> json_style_from(const Arguments& arguments) {
  const std::string name = arguments.value("json-style").value_or("plain");
  if (name != "plain" && name != "console") {
    return usage_error("--json-style takes plain or console, not '{}'", name);
  }
  return name == "plain" ? schema::JsonStyle::plain : schema::JsonStyle::console;
}

Result<pipeline::DataFormatPointer> data_format_from(const Arguments& arguments, RecordPart part) {
  const std::string flag = fmt::format("{}-format", name_of(part));
  const auto name = arguments.value(flag);
  if (!name) {
    return nullptr;
  }
  BECK_ASSIGN(const schema::JsonStyle style, json_style_from(arguments));
  auto format = pipeline::make_data_format(*name, style);
  return format ? std::move(format) : format.error().within("--" + flag);
}

Result<std::optional<pipeline::DecodeOptions>> decode_options_from(const Arguments& arguments,
                                                                   const DecodedOutput& output) {
  BECK_TRY(arguments.excludes("decode", {"no-decode"}));
  const bool is_asked = arguments.has_any({"decode", "registry"});
  const bool by_id = !arguments.has("no-decode") && (is_asked || output.is_terminal);
  pipeline::DecodeOptions options{.finds_json = output.is_json, .is_optional = !is_asked};
  BECK_ASSIGN(options.style, json_style_from(arguments));
  bool has_work = false;
  for (const RecordPart part : {RecordPart::key, RecordPart::value}) {
    const auto index = static_cast<size_t>(part);
    BECK_ASSIGN(pipeline::DataFormatPointer format, data_format_from(arguments, part));
    if (output.shows[index] && (format || by_id)) {
      options.parts[index] = {.format = std::move(format), .by_id = by_id};
      has_work = true;
    }
  }
  return has_work ? std::optional(std::move(options)) : std::nullopt;
}

Result<pipeline::DecodeOptions> decode_options_for_search(const Arguments& arguments) {
  pipeline::DecodeOptions options{.is_optional = !arguments.has("registry")};
  BECK_ASSIGN(options.style, json_style_from(arguments));
  for (const RecordPart part : {RecordPart::key, RecordPart::value}) {
    auto& wanted = options.parts[static_cast<size_t>(part)];
    BECK_ASSIGN(wanted.format, data_format_from(arguments, part));
    wanted.by_id = !arguments.has("no-decode");
  }
  return options;
}

Status with_decoding_faults(Status outcome, const pipeline::RecordDecoder* decoder) {
  if (outcome && decoder != nullptr && decoder->fault_count() > 0) {
    return failure("{} could not be decoded", counted(decoder->fault_count(), "record"));
  }
  return outcome;
}

} // namespace beck::cmd
