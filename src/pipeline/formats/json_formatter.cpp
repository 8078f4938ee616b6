#include "pipeline/formats/formatter.h"
#include "pipeline/formats/record_decoder.h"

namespace beck::pipeline {
namespace {

/// The names are written as they stand, so that they are not escaped again for each record.
void write_record(const client::ConsumedRecord& record, const DecodedRecord& decoded,
                  bool shows_producer, std::string& out) {
  std::optional<JsonWriter> json;
  const auto field = [&](std::string_view start) -> JsonWriter& {
    return json.emplace(out += start);
  };
  field(R"({"topic":)").string(record.partition->topic);
  field(R"(,"partition":)").number(record.partition->partition);
  field(R"(,"offset":)").number(record.offset.value);
  field(R"(,"timestamp":)").number(record.timestamp);
  write_part(field(R"(,"key":)"), decoded.key);
  write_part(field(R"(,"value":)"), decoded.value);
  write_headers(field(R"(,"headers":)"), record.headers());
  write_decodings(*json, decoded);
  if (shows_producer) {
    const auto number_or_null = [&](std::string_view name, int64_t number) {
      number >= 0 ? json->key(name).number(number) : json->key(name).null();
    };
    number_or_null("producer_id", record.producer_id.value);
    number_or_null("producer_epoch", record.producer_epoch.value);
    number_or_null("sequence", record.sequence);
    json->key("transactional").boolean(record.is_transactional);
  }
  out += '}';
}

} // namespace

void write_headers(JsonWriter& json, std::span<const record::Header> headers) {
  json.begin_array();
  for (const record::Header& header : headers) {
    json.begin_object().key("key").bytes(header.key);
    write_part(json.key("value"), {header.value});
    json.end_object();
  }
  json.end_array();
}

Formatter make_json_formatter(bool is_terminal, RecordDecoder* decoder, bool shows_producer) {
  return [=](const client::ConsumedRecord& record, std::string& out) -> Status {
    const size_t start = out.size();
    if (decoder == nullptr) {
      write_record(record, DecodedRecord::as_stored(record), shows_producer, out);
    } else {
      BECK_ASSIGN(const DecodedRecord* decoded, decoder->decode(record, *record.partition));
      write_record(record, *decoded, shows_producer, out);
    }
    if (is_terminal) {
      escape_for_terminal(out, start, Escapes::json);
    }
    out += '\n';
    return Status();
  };
}

} // namespace beck::pipeline
