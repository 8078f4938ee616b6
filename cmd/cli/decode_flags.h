#pragma once

#include "cmd/cli/arguments.h"
#include "pipeline/formats/record_decoder.h"

// The flags by which every tool that shows records decodes their keys and values.

namespace beck::cmd {

constexpr Flag json_style_flag = {.name = "json-style",
                                  .value = "STYLE",
                                  .help = "How Avro and Protobuf look in JSON. plain, the default, "
                                          "has no wrappers around unions, and has "
                                          "decimals as numbers, times in ISO 8601 and bytes in "
                                          "base64. console is the JSON of Confluent's "
                                          "console tools.",
                                  .choices = "plain,console"};

/// --decode, --no-decode, --key-format, --value-format, --json-style and --registry.
FlagGroup decoding_group();

/// Those of them that a tool needs which decodes records only to search them.
FlagGroup search_formats_group();

Result<schema::JsonStyle> json_style_from(const Arguments& arguments);
/// What --key-format or --value-format names, or null.
Result<pipeline::DataFormatPointer> data_format_from(const Arguments& arguments,
                                                     schema::RecordPart part);

/// What a tool does with the records.
struct DecodedOutput {
  /// By schema::RecordPart: whether the part is shown, and by no other decoder.
  std::array<bool, 2> shows;
  bool is_json = false;
  /// Whether a person reads it, for whom it is decoded unasked.
  bool is_terminal = false;
};

/// Nothing if there is nothing to decode.
Result<std::optional<pipeline::DecodeOptions>> decode_options_from(const Arguments& arguments,
                                                                   const DecodedOutput& output);

/// For looking into records, which is done unless --no-decode is given.
Result<pipeline::DecodeOptions> decode_options_for_search(const Arguments& arguments);

/// The outcome of a run, with the status 1 if it has left records undecoded. `decoder` may be null.
Status with_decoding_faults(Status outcome, const pipeline::RecordDecoder* decoder);

} // namespace beck::cmd
