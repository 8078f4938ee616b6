#include "pipeline/formats/formatter.h"

namespace beck::pipeline {
namespace {

void write_nullable(JsonWriter& json, std::optional<ByteView> bytes) {
  if (bytes) {
    json.bytes(*bytes);
  } else {
    json.null();
  }
}

/// The names are written as they stand, so that they are not escaped again for each record.
void write_record(const client::ConsumedRecord& record, std::string& out) {
  std::optional<JsonWriter> json;
  const auto field = [&](std::string_view start) -> JsonWriter& {
    return json.emplace(out += start);
  };
  field(R"({"topic":)").string(record.partition->topic);
  field(R"(,"partition":)").number(record.partition->partition);
  field(R"(,"offset":)").number(record.offset.value);
  field(R"(,"timestamp":)").number(record.timestamp);
  write_nullable(field(R"(,"key":)"), record.key);
  write_nullable(field(R"(,"value":)"), record.value);
  write_headers(field(R"(,"headers":)"), record.headers());
  out += '}';
}

} // namespace

void write_headers(JsonWriter& json, std::span<const record::Header> headers) {
  json.begin_array();
  for (const record::Header& header : headers) {
    json.begin_object().key("key").bytes(header.key);
    write_nullable(json.key("value"), header.value);
    json.end_object();
  }
  json.end_array();
}

Formatter make_json_formatter(bool is_terminal) {
  return [is_terminal](const client::ConsumedRecord& record, std::string& out) {
    const size_t start = out.size();
    write_record(record, out);
    if (is_terminal) {
      escape_for_terminal(out, start, Escapes::json);
    }
    out += '\n';
    return Status();
  };
}

} // namespace beck::pipeline
