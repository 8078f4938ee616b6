#include "cmd/consume/formatter.h"

namespace beck::cmd {
namespace {

void write_nullable(JsonWriter& json, std::optional<ByteView> bytes) {
  if (bytes) {
    json.bytes(*bytes);
  } else {
    json.null();
  }
}

void write_record(const client::ConsumedRecord& record, std::string& out) {
  JsonWriter json(out);
  json.begin_object();
  json.key("topic").string(record.partition->topic);
  json.key("partition").number(record.partition->partition);
  json.key("offset").number(record.offset.value);
  json.key("timestamp").number(record.timestamp);
  write_nullable(json.key("key"), record.key);
  write_nullable(json.key("value"), record.value);
  write_headers(json.key("headers"), record.headers());
  json.end_object();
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

} // namespace beck::cmd
