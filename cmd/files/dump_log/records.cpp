#include "cmd/files/dump_log/records.h"

#include "base/text_encoding.h"
#include "inspect/control_contents.h"

#include <fmt/compile.h>

namespace beck::cmd::dump_log {
namespace {

using inspect::ControlContents;
using record::ControlType;

struct ControlNames {
  std::string_view type;
  /// What comes before the contents in the text.
  std::string_view label;
};

ControlNames names_of(ControlType type) {
  constexpr ControlNames by_number[] = {
      {"ABORT", "endTxnMarker:"},
      {"COMMIT", "endTxnMarker:"},
      {"LEADER_CHANGE", "LeaderChange:"},
      {"SNAPSHOT_HEADER", "SnapshotHeader"},
      {"SNAPSHOT_FOOTER", "SnapshotFooter"},
      {"KRAFT_VERSION", "KRaftVersion"},
      {"KRAFT_VOTERS", "KRaftVoters"},
  };
  const auto number = static_cast<uint16_t>(type);
  return number < std::size(by_number) ? by_number[number]
                                       : ControlNames{"UNKNOWN", "controlType:"};
}

bool is_marker(ControlType type) {
  return type == ControlType::abort || type == ControlType::commit;
}

std::optional<ControlContents> control_contents(Dump& dump, const record::Batch& batch,
                                                const record::Record& record) {
  if (!batch.is_control()) {
    return std::nullopt;
  }
  auto contents = ControlContents::decode(record);
  if (!contents) {
    dump.faults.push_back(fmt::format("offset {}: {}", record.offset, contents.error().message));
    return std::nullopt;
  }
  return *std::move(contents);
}

int64_t size_of(const std::optional<ByteView>& bytes) {
  return bytes ? std::ssize(*bytes) : -1;
}

bool is_numeric(Decoder decoder) {
  return decoder == Decoder::int32 || decoder == Decoder::int64;
}

std::optional<int64_t> decode_number(Dump& dump, Offset offset, ByteView bytes, Decoder decoder) {
  ByteReader in(bytes);
  const int64_t number = decoder == Decoder::int32 ? in.read<int32_t>() : in.read<int64_t>();
  if (in.failed()) {
    dump.faults.push_back(
        fmt::format("offset {}: {} bytes are too few for a number", offset, bytes.size()));
    return std::nullopt;
  }
  return number;
}

void print_control(Output& output, const ControlContents& contents) {
  const auto [type, label] = names_of(contents.type);
  if (is_marker(contents.type)) {
    output.print(" {} {} coordinatorEpoch: {}", label, type, contents.coordinator_epoch);
  } else if (contents.json.empty()) {
    output.print(" {} {}({})", label, type, static_cast<int16_t>(contents.type));
  } else {
    output.print(" {} {}", label, contents.json);
  }
}

void print_metadata(Dump& dump, const record::Batch& batch, const record::Record& record) {
  // This runs for every record, so the format is compiled. Five numbers fit in the array.
  char line[256];
  const char* end = fmt::format_to(
      line, FMT_COMPILE("| offset: {} {}: {} keySize: {} valueSize: {} sequence: {} headerKeys: ["),
      record.offset.value, timestamp_type_of(batch), record.timestamp, size_of(record.key),
      size_of(record.value), batch.sequence_at(record.offset));
  std::string& out = dump.output.buffer();
  out.append(line, end - line);
  std::string_view separator;
  for (const record::Header& header : record.headers()) {
    out += std::exchange(separator, ",");
    append_as_utf8(out, header.key);
  }
  out += ']';
  if (const auto contents = control_contents(dump, batch, record)) {
    print_control(dump.output, *contents);
  }
}

pipeline::DecodedRecord contents_of(Dump& dump, const record::Record& record) {
  return dump.decoder != nullptr ? **dump.decoder->decode(record, dump.partition)
                                 : pipeline::DecodedRecord::as_stored(record);
}

void print_decoded(Dump& dump, Offset offset, ByteView bytes, Decoder decoder) {
  if (decoder == Decoder::text) {
    append_as_utf8(dump.output.buffer(), bytes);
  } else if (decoder == Decoder::bytes) {
    dump.output.write(bytes);
  } else if (const auto number = decode_number(dump, offset, bytes, decoder)) {
    dump.output.print("{}", *number);
  }
}

void print_legacy_metadata(Output& output, const record::Batch& batch, const record::Record& record,
                           const record::Batch& message) {
  output.print("| offset: {} {}: {} keySize: {} valueSize: {} isValid: {} crc: {}", record.offset,
               timestamp_type_of(batch), record.timestamp, size_of(record.key),
               size_of(record.value), message.has_valid_crc(), message.stored_crc());
}

void print_internal(Dump& dump, const record::Record& record) {
  const InternalRecord decoded = decode_internal(dump, record);
  dump.output.write(dump.options.shows_record_metadata ? "" : "|");
  if (!decoded.key.empty()) {
    dump.output.print(" key: {}", decoded.key);
  }
  if (decoded.is_json || !decoded.value.empty()) {
    dump.output.print(" payload: {}", decoded.value.empty() ? "<DELETE>" : decoded.value);
  }
  dump.output.write("\n");
}

void print_text(Dump& dump, const record::Batch& batch, const record::Record& record,
                const record::Batch& message) {
  const bool shows_contents = dump.options.shows_contents && !batch.is_control();
  if (dump.options.shows_record_metadata) {
    batch.is_legacy() ? print_legacy_metadata(dump.output, batch, record, message)
                      : print_metadata(dump, batch, record);
  }
  if (shows_contents && dump.options.internal_topic != InternalTopic::none) {
    print_internal(dump, record);
    return;
  }
  if (!dump.options.shows_record_metadata && shows_contents && (record.key || record.value)) {
    dump.output.write("|");
  }
  const pipeline::DecodedRecord contents =
      shows_contents ? contents_of(dump, record) : pipeline::DecodedRecord();
  if (contents.key.text) {
    dump.output.write(" key: ");
    print_decoded(dump, record.offset, *contents.key.text, dump.options.key_decoder);
  }
  if (contents.value.text) {
    dump.output.write(" payload: ");
    print_decoded(dump, record.offset, *contents.value.text, dump.options.value_decoder);
  }
  dump.output.write("\n");
}

void write_contents(Dump& dump, const record::Record& record, JsonWriter& json) {
  const auto write = [&](const pipeline::DecodedPart& part, Decoder decoder) {
    const auto number = part.text && is_numeric(decoder)
                            ? decode_number(dump, record.offset, *part.text, decoder)
                            : std::nullopt;
    number ? void(json.number(*number)) : write_part(json, part);
  };
  const pipeline::DecodedRecord contents = contents_of(dump, record);
  json.key("key");
  write(contents.key, dump.options.key_decoder);
  json.key("value");
  write(contents.value, dump.options.value_decoder);
  json.key("headers").begin_array();
  for (const record::Header& header : record.headers()) {
    json.begin_object().key("key").string(header.key).key("value");
    write({header.value}, Decoder::bytes);
    json.end_object();
  }
  json.end_array();
  write_decodings(json, contents);
}

/// One that cannot be decoded is written as any other record.
void write_internal(Dump& dump, const record::Record& record, JsonWriter& json) {
  const InternalRecord decoded = decode_internal(dump, record);
  if (!decoded.is_json) {
    write_contents(dump, record, json);
    return;
  }
  json.key("key").literal(decoded.key.empty() ? "null" : decoded.key);
  json.key("value").literal(decoded.value.empty() ? "null" : decoded.value);
}

void write_fields(Dump& dump, const record::Batch& batch, const record::Record& record,
                  JsonWriter& json) {
  if (dump.options.shows_record_metadata) {
    json.key("offset").number(record.offset.value).key("timestamp").number(record.timestamp);
    json.key("key_size").number(size_of(record.key));
    json.key("value_size").number(size_of(record.value));
    json.key("sequence").number(batch.sequence_at(record.offset));
  }
  if (const auto contents = control_contents(dump, batch, record)) {
    json.key("control").string(names_of(contents->type).type);
    if (is_marker(contents->type)) {
      json.key("coordinator_epoch").number(contents->coordinator_epoch);
    } else if (!contents->json.empty()) {
      json.key("value").literal(contents->json);
    }
  } else if (dump.options.internal_topic != InternalTopic::none) {
    write_internal(dump, record, json);
  } else if (dump.options.shows_contents) {
    write_contents(dump, record, json);
  }
}

} // namespace

std::string_view timestamp_type_of(const record::Batch& batch) {
  if (batch.magic() == 0) {
    return "NoTimestampType";
  }
  return batch.has_log_append_time() ? "LogAppendTime" : "CreateTime";
}

void print_record(Dump& dump, const record::Batch& batch, const record::Record& record,
                  const record::Batch& message) {
  if (dump.options.json) {
    dump.json_line("record", [&](JsonWriter& json) { write_fields(dump, batch, record, json); });
  } else {
    print_text(dump, batch, record, message);
  }
}

} // namespace beck::cmd::dump_log
