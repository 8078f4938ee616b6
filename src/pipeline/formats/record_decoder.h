#pragma once

#include "base/ids.h"
#include "pipeline/formats/data_format.h"
#include "protocol/topic_name.h"
#include "registry/client/registry_client.h"

#include <array>

namespace beck::pipeline {

/// A key or a value, as it is to be shown.
struct DecodedPart {
  /// The stored bytes, if they were not decoded.
  std::optional<ByteView> text;
  bool is_json = false;
  /// Set if it was decoded by the id that it has.
  std::optional<schema::SchemaId> schema_id;
  /// With an id: the Protobuf message, unless it is its file's first.
  std::string_view message;
};

struct DecodedRecord {
  DecodedPart key;
  DecodedPart value;
  /// Why a part is left as it is stored, although it should have been decoded.
  std::string fault;

  static DecodedRecord as_stored(const record::Record& record) {
    return {{record.key}, {record.value}};
  }
};

/// Writes a part as --json shows it.
void write_part(JsonWriter& json, const DecodedPart& part);
/// Writes what `produce --json` needs to encode a part again, where the part has it: the members
/// "value_schema_id", "value_message" and "value_decoded", and the same for the key.
void write_decodings(JsonWriter& json, const DecodedRecord& record);

struct DecodeOptions {
  struct Part {
    /// If it is set, it goes before all else.
    DataFormatPointer format;
    /// Decodes what has a schema id, and takes an object or an array that is JSON already as such.
    bool by_id = false;
    /// Having no schema id is a fault.
    bool needs_id = false;
  };
  /// By schema::RecordPart.
  std::array<Part, 2> parts;
  schema::JsonStyle style = schema::JsonStyle::plain;
  /// Whether the output tells JSON from other text, which takes a look at each part.
  bool finds_json = false;
  /// Nobody has asked for decoding, so it is no fault if there is nowhere to get schemas from.
  bool is_optional = false;
};

/// The step between reading a record and showing it, for every tool. A part that cannot be decoded
/// is named on standard error and left as it is stored. It belongs to one thread, and blocks while
/// it fetches a schema that it has not seen.
class RecordDecoder {
public:
  RecordDecoder(DecodeOptions options, registry::RegistryClient registry)
      : options_(std::move(options)), registry_(std::move(registry)) {}

  /// For a reader that commits. A registry that is away, or denies access, is then an error, so
  /// that no record is passed on undecoded, and committed, for that.
  void require_registry() { needs_registry_ = true; }

  /// The result lasts while the record does, and until the next call. It fails only after
  /// require_registry(), with NETWORK_EXCEPTION.
  Result<const DecodedRecord*> decode(const record::Record& record,
                                      const TopicPartition& partition);

  /// The same for one part, in a search. It names only the first faults. A key that does not have
  /// the schema that it seems to have is no fault, since many a number looks like an id.
  Result<DecodedPart> decode(const record::Record& record, schema::RecordPart part,
                             const TopicPartition& partition);
  /// False if decode() would surely leave a part that is not null as it is. Any thread may call
  /// this.
  bool may_change(const record::Record& record, schema::RecordPart part,
                  std::string_view topic) const {
    const DecodeOptions::Part& wanted = options_.parts[static_cast<size_t>(part)];
    const ByteView bytes = *(part == schema::RecordPart::key ? record.key : record.value);
    return wanted.format ||
           (wanted.by_id && (bytes.starts_with('\0') || protocol::is_internal_topic(topic) ||
                             (record.header_count > 0 && record.last_header(id_header_of(part)))));
  }

  /// Of the records that could not be decoded. The tool then exits with 1.
  int64_t fault_count() const { return fault_count_; }

private:
  struct KnownId {
    Result<DataFormatPointer> format;
    /// For an error: when to ask again.
    int64_t retry_at_ms = 0;
  };

  /// Whether the registry is away, or denies access.
  bool is_out_of_reach(const Error& error) const;
  /// Gives the fault's text, or fails if the tool must stop.
  Result<std::string> explain(const Error& error, const record::Record& record,
                              schema::RecordPart part, const TopicPartition& partition);
  Status decode_internal(const record::Record& record, schema::RecordPart part,
                         std::string_view topic, DecodedPart& decoded);
  Status decode_part(const record::Record& record, schema::RecordPart part, std::string_view topic,
                     DecodedPart& decoded);
  const Result<DataFormatPointer>& format_of(const schema::SchemaId& id, schema::RecordPart part,
                                             std::string_view topic);
  Result<DataFormatPointer> fetch_format(const schema::SchemaId& id, const std::string& subject);
  void take_if_json(DecodedPart& decoded, std::string& text);

  DecodeOptions options_;
  registry::RegistryClient registry_;
  /// With the part and the topic, since the subject decides in which context an id is found.
  std::map<std::tuple<schema::SchemaId, schema::RecordPart, std::string>, KnownId, std::less<>>
      known_;
  /// Set while the registry is away, so that not every id waits to find that out.
  std::optional<KnownId> outage_;
  bool needs_registry_ = false;
  bool has_hinted_ = false;
  int64_t fault_count_ = 0;
  DecodedRecord decoded_;
  std::array<std::string, 2> texts_;
  Bytes scratch_;
  JsonDocument document_;
};

} // namespace beck::pipeline
