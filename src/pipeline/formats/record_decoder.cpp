#include "pipeline/formats/record_decoder.h"

#include "base/clock.h"
#include "base/standard_streams.h"
#include "inspect/record_json.h"
#include "pipeline/schemas/topic_registry.h"
#include "schema/subject_strategy.h"

namespace beck::pipeline {

using schema::RecordPart;

namespace {

constexpr int64_t schema_retry_ms = 10'000;
/// Data that only looks as if it had ids may have any number of them.
constexpr size_t max_known_ids = 10'000;

/// Whether it could be taken for the {"base64":"..."} in which --json shows other bytes.
bool looks_like_base64_wrapper(const JsonValue& value) {
  return value.size == 1 && value.find("base64") != nullptr;
}

} // namespace

void write_part(JsonWriter& json, const DecodedPart& part) {
  if (!part.text) {
    json.null();
  } else if (part.is_json) {
    json.literal(*part.text);
  } else {
    json.bytes(*part.text);
  }
}

void write_decodings(JsonWriter& json, const DecodedRecord& record) {
  for (const bool is_key : {true, false}) {
    const DecodedPart& part = is_key ? record.key : record.value;
    if (const auto& id = part.schema_id) {
      json.key(is_key ? "key_schema_id" : "value_schema_id");
      id->guid.is_set() ? json.string(id->to_string()) : json.number(id->number);
      if (!part.message.empty()) {
        json.key(is_key ? "key_message" : "value_message").string(part.message);
      }
    } else if (part.is_json && (part.text == "null" || part.text->starts_with(R"({"base64":)"))) {
      // It would be taken for a tombstone, or for bytes.
      json.key(is_key ? "key_decoded" : "value_decoded").boolean(true);
    }
  }
}

Result<const DecodedRecord*> RecordDecoder::decode(const record::Record& record,
                                                   const TopicPartition& partition) {
  decoded_.fault.clear();
  for (const RecordPart part : {RecordPart::key, RecordPart::value}) {
    DecodedPart& decoded = part == RecordPart::key ? decoded_.key : decoded_.value;
    decoded = {part == RecordPart::key ? record.key : record.value};
    const Status status =
        decoded.text ? decode_part(record, part, partition.topic, decoded) : Status();
    if (status) [[likely]] {
      continue;
    }
    BECK_ASSIGN(const std::string fault, explain(status.error(), record, part, partition));
    print_notice(fault);
    fault_count_ += std::exchange(decoded_.fault, fault).empty() ? 1 : 0;
  }
  return &decoded_;
}

Result<DecodedPart> RecordDecoder::decode(const record::Record& record, RecordPart part,
                                          const TopicPartition& partition) {
  DecodedPart decoded{part == RecordPart::key ? record.key : record.value};
  if (const Status status =
          decoded.text ? decode_part(record, part, partition.topic, decoded) : Status();
      !status) {
    BECK_ASSIGN(const std::string fault, explain(status.error(), record, part, partition));
    constexpr int64_t named_faults = 10;
    const bool is_certain = part == RecordPart::value ||
                            options_.parts[static_cast<size_t>(part)].format ||
                            is_out_of_reach(status.error());
    if (is_certain && ++fault_count_ <= named_faults) {
      print_notice(fault);
    }
  }
  return decoded;
}

bool RecordDecoder::is_out_of_reach(const Error& error) const {
  return outage_ || error.is(registry::code::forbidden);
}

Result<std::string> RecordDecoder::explain(const Error& error, const record::Record& record,
                                           RecordPart part, const TopicPartition& partition) {
  std::string fault = fmt::format("cannot decode the {} at offset {} of {}: {}", name_of(part),
                                  record.offset, partition, error.message);
  if (needs_registry_ && is_out_of_reach(error)) {
    return Error{ErrorCode::network_exception, fault};
  }
  return fault;
}

Status RecordDecoder::decode_internal(const record::Record& record, RecordPart part,
                                      std::string_view topic, DecodedPart& decoded) {
  BECK_ASSIGN(auto json, inspect::coordinator_record_json(topic, record.key.value_or(""),
                                                          part == RecordPart::key ? std::nullopt
                                                                                  : record.value));
  if (json.key.empty()) {
    return failure("Kafka 4.3 has no record of type {} there", json.type);
  }
  decoded = {texts_[static_cast<size_t>(part)] =
                 std::move(part == RecordPart::key ? json.key : json.value),
             true};
  return {};
}

inline Status RecordDecoder::decode_part(const record::Record& record, RecordPart part,
                                         std::string_view topic, DecodedPart& decoded) {
  const DecodeOptions::Part& wanted = options_.parts[static_cast<size_t>(part)];
  std::string& text = texts_[static_cast<size_t>(part)];
  text.clear();
  if (wanted.format) {
    BECK_TRY(wanted.format->decode(*decoded.text, text));
    decoded = {text, wanted.format->is_json()};
    return {};
  }
  if (!wanted.by_id) {
    return {};
  }
  if (protocol::is_internal_topic(topic)) [[unlikely]] {
    return decode_internal(record, part, topic, decoded);
  }
  const auto framed = schema::unframe(record, part, scratch_);
  // Registries count from 1, and a small number of 8 bytes starts with five zeros.
  if (!framed || (framed->id.number <= 0 && !framed->id.guid.is_set())) {
    take_if_json(decoded, text);
    return wanted.needs_id ? failure("it has no schema id") : Status();
  }
  const Result<DataFormatPointer>& format = format_of(framed->id, part, topic);
  if (!format && options_.is_optional && is_without_schemas_topic(format.error())) [[unlikely]] {
    if (!std::exchange(has_hinted_, true)) {
      print_notice(
          fmt::format("a {} may have a schema, but {}", name_of(part), format.error().message));
    }
    return {};
  }
  BECK_TRY(format);
  if (const Status fits = (*format)->decode(framed->payload, text); !fits) [[unlikely]] {
    return fits.error().within(
        fmt::format("it does not fit its schema, {}", framed->id.to_string()));
  }
  decoded = {text, true, framed->id, (*format)->decoded_message()};
  return {};
}

void RecordDecoder::take_if_json(DecodedPart& decoded, std::string& text) {
  const ByteView bytes = *decoded.text;
  const size_t start = options_.finds_json ? bytes.find_first_not_of(" \t\r\n") : ByteView::npos;
  if (start == ByteView::npos || (bytes[start] != '{' && bytes[start] != '[')) {
    return;
  }
  if (const auto value = document_.parse(bytes); value && !looks_like_base64_wrapper(**value)) {
    append_json(text, **value);
    decoded = {text, true};
  }
}

const Result<DataFormatPointer>& RecordDecoder::format_of(const schema::SchemaId& id,
                                                          RecordPart part, std::string_view topic) {
  const auto found = known_.find(std::tie(id, part, topic));
  if (found != known_.end() &&
      (found->second.format || steady_clock_ms() < found->second.retry_at_ms)) [[likely]] {
    return found->second.format;
  }
  if (outage_ && steady_clock_ms() < outage_->retry_at_ms) {
    return outage_->format;
  }
  outage_.reset();
  if (known_.size() >= max_known_ids) {
    known_.clear();
  }
  auto format = fetch_format(id, subject_for(schema::SubjectStrategy::topic_name, topic, part, ""));
  const bool is_away = !format && !registry::is_verdict(format.error());
  KnownId known{std::move(format), steady_clock_ms() + schema_retry_ms};
  return (is_away ? outage_.emplace(std::move(known))
                  : known_.insert_or_assign({id, part, std::string(topic)}, std::move(known))
                        .first->second)
      .format;
}

Result<DataFormatPointer> RecordDecoder::fetch_format(const schema::SchemaId& id,
                                                      const std::string& subject) {
  const auto version = registry_.find(id, subject);
  if (!version && version.error().is(registry::code::schema_not_found)) {
    return http::refusal(registry::code::schema_not_found, "its schema id, {}, is not in {}",
                         id.to_string(), registry_.place());
  }
  BECK_TRY(version);
  BECK_ASSIGN(schema::SchemaPointer parsed, registry_.parse(*version));
  auto format = make_schema_format(std::move(parsed), {.style = options_.style});
  return format
             ? std::move(format)
             : http::refusal(registry::code::invalid_schema, "its schema, {}, cannot be used: {}",
                             id.to_string(), format.error().message);
}

} // namespace beck::pipeline
