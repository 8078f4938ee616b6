#pragma once

#include "client/producer/producer.h"
#include "pipeline/plugin_properties.h"
#include "schema/wire_format.h"

#include <array>

namespace beck::pipeline {

/// Makes a record of an item of the input.
class RecordParser {
public:
  virtual ~RecordParser() = default;

  /// Whether this text is no record, and is passed over.
  virtual bool is_blank(std::string_view) const { return false; }
  /// Sets in `record` what the text gives, and appends its headers. The views last while the text
  /// does and until the next call.
  virtual Status parse(std::string_view line, client::ProducerRecord& record,
                       std::vector<record::Header>& headers) = 0;
  /// The Protobuf message that the last text names for its key or its value, if it can name one.
  virtual std::optional<std::string_view> message_of(schema::RecordPart) const {
    return std::nullopt;
  }
};

/// Kafka's LineMessageReader: optionally headers and a key, then the value.
Result<std::unique_ptr<RecordParser>> make_line_parser(PluginProperties& properties,
                                                       bool skips_blank_lines);

struct JsonParsing {
  /// Whether a record's own partition counts.
  bool keeps_partition = false;
  /// A part that nests, the key or the value, is always given as its compact JSON. Of any other, a
  /// string and {"base64":"..."} are given as their bytes.
  std::array<bool, 2> nests = {};
  /// Whether a part that does not nest may have been decoded from a schema.
  bool takes_any_json = false;
  /// For a record that has none.
  std::string default_topic;
};

/// One JSON object, as `consume --json`, `kcat -J`, rpk or kcl prints it. Its own topic counts only
/// if `record` has none.
std::unique_ptr<RecordParser> make_json_parser(JsonParsing options);

} // namespace beck::pipeline
