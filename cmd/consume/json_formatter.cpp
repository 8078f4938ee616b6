#include "base/json_writer.h"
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

} // namespace

Status format_as_json(const client::ConsumedRecord& record, std::string& out) {
  JsonWriter json(out);
  json.begin_object();
  json.key("topic").string(record.partition->topic);
  json.key("partition").number(record.partition->partition);
  json.key("offset").number(record.offset.value);
  json.key("timestamp").number(record.timestamp);
  write_nullable(json.key("key"), record.key);
  write_nullable(json.key("value"), record.value);
  json.key("headers").begin_array();
  for (const record::Header& header : record.headers()) {
    json.begin_object().key("key").bytes(header.key);
    write_nullable(json.key("value"), header.value);
    json.end_object();
  }
  json.end_array().end_object();
  out += '\n';
  return {};
}

} // namespace beck::cmd
