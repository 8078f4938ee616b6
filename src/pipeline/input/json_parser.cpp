#include "base/base64.h"
#include "base/json_document.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "pipeline/input/record_parser.h"
#include "schema/wire_format.h"

#include <algorithm>
#include <deque>

namespace beck::pipeline {
namespace {

using schema::RecordPart;

constexpr std::string_view field_names[] = {
    "topic",         "partition",   "offset",        "timestamp",       "key",
    "value",         "headers",     "key_schema_id", "value_schema_id", "key_message",
    "value_message", "key_decoded", "value_decoded"};

/// A record's members, in that order. Null for one that it does not have.
struct RecordMembers {
  enum Index : uint8_t {
    topic,
    partition,
    offset,
    timestamp,
    key,
    value,
    headers,
    key_schema_id,
    value_schema_id,
    key_message,
    value_message,
    key_decoded
  };

  std::array<const JsonValue*, std::size(field_names)> found{};

  /// Null too for one that is null.
  const JsonValue* set(Index index) const {
    return found[index] != nullptr && !found[index]->is_null() ? found[index] : nullptr;
  }
};

class JsonParser final : public RecordParser {
public:
  explicit JsonParser(JsonParsing options) : options_(std::move(options)) {}

  Status parse(std::string_view line, client::ProducerRecord& record,
               std::vector<record::Header>& headers) override;
  std::optional<std::string_view> message_of(RecordPart part) const override {
    return messages_[static_cast<size_t>(part)];
  }

private:
  Status parse_place(const RecordMembers& members, client::ProducerRecord& record) const;
  Result<std::optional<ByteView>> parse_part(const RecordMembers& members, RecordPart part);
  Status parse_headers(const JsonValue& list, std::vector<record::Header>& headers);
  Result<std::optional<ByteView>> parse_bytes(const JsonValue& value);

  const JsonParsing options_;
  JsonDocument document_;
  /// What this line gave in base64.
  std::deque<Bytes> decoded_;
  std::array<std::string, 2> nested_;
  std::array<std::string_view, 2> messages_;
};

Result<int64_t> parse_integer(const JsonValue& value, int64_t min, int64_t max) {
  const auto number = value.is_number() ? parse_number<int64_t>(value.text) : std::nullopt;
  if (!number || *number < min || *number > max) {
    return failure("\"{}\" must be a whole number from {} to {}", value.key, min, max);
  }
  return *number;
}

Status JsonParser::parse(std::string_view line, client::ProducerRecord& record,
                         std::vector<record::Header>& headers) {
  decoded_.clear();
  if (!line.starts_with('{')) {
    return failure(R"(it is not a JSON object such as {{"key":"k","value":"v"}})");
  }
  BECK_ASSIGN(const JsonValue* object, document_.parse(line));
  RecordMembers members;
  for (const JsonValue& member : *object) {
    const size_t index = std::ranges::find(field_names, member.key) - std::begin(field_names);
    if (index == members.found.size()) {
      return failure("a record has no field \"{}\"{}", member.key,
                     suggestion(member.key, field_names));
    }
    if (std::exchange(members.found[index], &member) != nullptr) {
      return failure("it has \"{}\" twice", member.key);
    }
  }
  BECK_TRY(parse_place(members, record));
  BECK_ASSIGN(record.contents.key, parse_part(members, RecordPart::key));
  BECK_ASSIGN(record.contents.value, parse_part(members, RecordPart::value));
  if (const JsonValue* list = members.set(RecordMembers::headers)) {
    BECK_TRY(parse_headers(*list, headers));
  }
  if (options_.nests[1] && members.found[RecordMembers::value] == nullptr) {
    return failure(R"(it has no "value" to encode; a tombstone has "value":null)");
  }
  if (members.found[RecordMembers::key] == nullptr &&
      members.found[RecordMembers::value] == nullptr) {
    return failure(R"(it has neither "key" nor "value")");
  }
  record.topic = record.topic.empty() ? options_.default_topic : record.topic;
  return record.topic.empty() ? failure(R"(it has no "topic", and the command names none)")
                              : Status();
}

Status JsonParser::parse_place(const RecordMembers& members, client::ProducerRecord& record) const {
  if (const JsonValue* topic = members.set(RecordMembers::topic);
      topic != nullptr && record.topic.empty()) {
    if (!topic->is_string()) {
      return failure("\"topic\" must be a string");
    }
    record.topic = topic->text;
  }
  if (const JsonValue* partition = members.set(RecordMembers::partition);
      partition != nullptr && options_.keeps_partition) {
    BECK_ASSIGN(const int64_t number, parse_integer(*partition, 0, INT32_MAX));
    record.partition = static_cast<int32_t>(number);
  }
  if (const JsonValue* timestamp = members.set(RecordMembers::timestamp)) {
    BECK_ASSIGN(record.contents.timestamp, parse_integer(*timestamp, -1, INT64_MAX));
  }
  return {};
}

Result<std::optional<ByteView>> JsonParser::parse_part(const RecordMembers& members,
                                                       RecordPart part) {
  const auto index = static_cast<size_t>(part);
  const JsonValue* value = members.found[RecordMembers::key + index];
  const JsonValue* message = members.found[RecordMembers::key_message + index];
  messages_[index] = message != nullptr ? message->text : "";
  // What was decoded to null is no tombstone.
  const JsonValue* mark = members.found[RecordMembers::key_decoded + index];
  const bool was_decoded = members.found[RecordMembers::key_schema_id + index] != nullptr ||
                           (mark != nullptr && mark->is_true());
  if (value == nullptr || (value->is_null() && !was_decoded)) {
    return std::nullopt;
  }
  if (options_.nests[index] && !was_decoded && value->size == 1 &&
      value->find("base64") != nullptr) {
    return failure(R"(its {0} is bytes in base64, and no JSON to encode; consume with --decode or )"
                   R"(--{0}-format, or add "{0}_decoded":true if this object is the {0})",
                   name_of(part));
  }
  if (options_.nests[index] ||
      (options_.takes_any_json && !value->is_string() && value->find("base64") == nullptr)) {
    nested_[index].clear();
    append_json(nested_[index], *value);
    return ByteView(nested_[index]);
  }
  if (was_decoded) {
    return failure("its {0} has been decoded; encode it with --{0}-schema or --{0}-format, or "
                   "consume without --decode",
                   name_of(part));
  }
  auto bytes = parse_bytes(*value);
  if (!bytes && value->find("base64") == nullptr) {
    return failure("{0}; for any other JSON give --{1}-schema, or --{1}-format json",
                   bytes.error().message, name_of(part));
  }
  return bytes;
}

Status JsonParser::parse_headers(const JsonValue& list, std::vector<record::Header>& headers) {
  const auto misshapen = [] {
    return failure(R"("headers" must be a list such as [{{"key":"k","value":"v"}}])");
  };
  if (!list.is_array()) {
    return misshapen();
  }
  for (const JsonValue& item : list) {
    std::optional<ByteView> key;
    std::optional<ByteView> bytes;
    for (const JsonValue& member : item) {
      if (member.key != "key" && member.key != "value") {
        return misshapen();
      }
      auto& target = member.key == "key" ? key : bytes;
      BECK_ASSIGN(target, parse_bytes(member));
    }
    if (!key) {
      return misshapen();
    }
    headers.push_back({*key, bytes});
  }
  return {};
}

Result<std::optional<ByteView>> JsonParser::parse_bytes(const JsonValue& value) {
  if (value.is_null()) {
    return std::nullopt;
  }
  if (value.is_string()) {
    return value.text;
  }
  const JsonValue* text = value.size == 1 ? value.find("base64") : nullptr;
  if (text == nullptr || !text->is_string()) {
    return failure(R"("{}" must be a string, null or {{"base64":"..."}})", value.key);
  }
  auto bytes = decode_base64(text->text);
  if (!bytes) {
    return failure("\"{}\" is not valid base64", value.key);
  }
  return ByteView(decoded_.emplace_back(*std::move(bytes)));
}

} // namespace

std::unique_ptr<RecordParser> make_json_parser(JsonParsing options) {
  return std::make_unique<JsonParser>(std::move(options));
}

} // namespace beck::pipeline
