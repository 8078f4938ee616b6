#include "base/base64.h"
#include "base/json_document.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "base/text_encoding.h"
#include "pipeline/input/json_mistakes.h"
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
    "value_message", "key_decoded", "value_decoded", "leader_epoch",    "delivery_count",
    "tstype",        "broker",      "producer_id",   "producer_epoch",  "sequence",
    "transactional"};

/// What kcat and kcl call some of them.
constexpr std::pair<std::string_view, std::string_view> other_field_names[] = {
    {"payload", "value"}, {"ts", "timestamp"}, {"key_base64", "key"}, {"value_base64", "value"}};

/// Fields that say that a dump lacks the record's bytes.
constexpr std::pair<std::string_view, std::string_view> fields_of_incomplete_dumps[] = {
    {"key_error", "kcat could not decode its key; dump the topic without -s"},
    {"payload_error", "kcat could not decode its value; dump the topic without -s"},
    {"value_size", "rpk has left out its value; dump the topic without --meta-only"}};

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

  Status add(const JsonValue& member);

  /// rpk's, which has no field for a null key or value, is told by the order of its last three.
  bool is_from_rpk() const {
    return found[timestamp] != nullptr && found[partition] == found[timestamp] + 1 &&
           found[offset] == found[timestamp] + 2;
  }
};

Status RecordMembers::add(const JsonValue& member) {
  const auto* name = std::ranges::find(field_names, member.key);
  if (name == std::end(field_names)) [[unlikely]] {
    for (const auto& [other, own] : other_field_names) {
      name = member.key == other ? std::ranges::find(field_names, own) : name;
    }
    for (const auto& [field, cause] : fields_of_incomplete_dumps) {
      BECK_TRY(member.key == field ? failure("{}", cause) : Status());
    }
  }
  if (name == std::end(field_names)) {
    const std::string hint = suggestion(member.key, field_names);
    return failure("a record has no field \"{}\"{}", member.key,
                   hint.empty()
                       ? "; to send each object as a value, give --key-field instead of --json"
                       : hint);
  }
  const JsonValue* earlier = std::exchange(found[name - std::begin(field_names)], &member);
  if (earlier == nullptr) {
    return {};
  }
  return earlier->key == member.key
             ? failure(R"(it has "{}" twice)", member.key)
             : failure(R"(it has both "{}" and "{}")", earlier->key, member.key);
}

/// The text of a value that is bytes in base64, in beck's form or in kcl's, or else null.
const JsonValue* base64_in(const JsonValue& value, bool may_be_named_so) {
  if (may_be_named_so && value.key.ends_with("_base64")) {
    return &value;
  }
  return value.size == 1 ? value.find("base64") : nullptr;
}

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
  Status parse_header_entry(const JsonValue& entry, std::vector<record::Header>& headers);
  Status add_header(ByteView key, const JsonValue& value, std::vector<record::Header>& headers);
  Result<const JsonValue*> parse_object(std::string_view line);
  /// `base64` is what base64_in() gives.
  Result<std::optional<ByteView>> parse_bytes(const JsonValue& value, const JsonValue* base64);
  ByteView original_bytes(std::string_view text);

  const JsonParsing options_;
  JsonDocument document_;
  /// Whether the line is kcat's, has bytes that are not UTF-8, and has been read as Latin-1.
  bool has_raw_bytes_ = false;
  /// What this line gave in base64, as raw bytes or as a header in JSON.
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

/// Go writes this escape for each byte that is not UTF-8, and never for the character itself.
bool has_replaced_bytes(std::string_view line) {
  for (size_t at = line.find('\\'); at != line.npos; at = line.find('\\', at + 2)) {
    if (line.substr(at).starts_with("\\ufffd")) {
      return true;
    }
  }
  return false;
}

/// kcat writes binary data into its strings as it is, and escapes only ASCII.
Result<const JsonValue*> JsonParser::parse_object(std::string_view line) {
  Result<const JsonValue*> object = document_.parse(line);
  has_raw_bytes_ = !object && !is_utf8(line);
  if (has_raw_bytes_) {
    const Result<const JsonValue*> widened = document_.parse(latin1_to_utf8(line));
    if (widened && (*widened)->find("payload") != nullptr &&
        (*widened)->find("offset") != nullptr) {
      return widened;
    }
  }
  return object ? object : name_json_mistake(line, object.error());
}

ByteView JsonParser::original_bytes(std::string_view text) {
  std::optional<Bytes> bytes = has_raw_bytes_ ? utf8_to_latin1(text) : std::nullopt;
  return bytes ? decoded_.emplace_back(*std::move(bytes)) : text;
}

Status JsonParser::parse(std::string_view line, client::ProducerRecord& record,
                         std::vector<record::Header>& headers) {
  decoded_.clear();
  if (!line.starts_with('{')) {
    return failure(R"(it is not a JSON object such as {{"key":"k","value":"v"}})");
  }
  BECK_ASSIGN(const JsonValue* object, parse_object(line));
  RecordMembers members;
  for (const JsonValue& member : *object) {
    BECK_TRY(members.add(member));
  }
  if (members.is_from_rpk() && has_replaced_bytes(line)) {
    return failure("rpk has replaced its binary data with \\ufffd; dump the topic with 'beck "
                   "consume --json'");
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
      members.found[RecordMembers::value] == nullptr && !members.is_from_rpk()) {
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
  const JsonValue* base64 = base64_in(*value, true);
  if (options_.nests[index] && !was_decoded && base64 != nullptr) {
    return failure(R"(its {0} is bytes in base64, and no JSON to encode; consume with --decode or )"
                   R"(--{0}-format, or add "{0}_decoded":true if this object is the {0})",
                   name_of(part));
  }
  const bool is_json = !value->is_string() && base64 == nullptr;
  if (was_decoded && !options_.nests[index] && !(options_.takes_any_json && is_json)) {
    return failure("its {0} has been decoded; encode it with --{0}-schema or --{0}-format, or "
                   "consume without --decode",
                   name_of(part));
  }
  if (!options_.nests[index] && !is_json) {
    return parse_bytes(*value, base64);
  }
  nested_[index].clear();
  append_json(nested_[index], *value);
  return original_bytes(nested_[index]);
}

Error misshapen_headers() {
  return failure(R"("headers" must be an object such as {{"k":"v"}}, or a list such as )"
                 R"([{{"key":"k","value":"v"}}])");
}

Status JsonParser::parse_headers(const JsonValue& list, std::vector<record::Header>& headers) {
  if (!list.is_array() && !list.is_object()) {
    return misshapen_headers();
  }
  for (auto item = list.begin(); item != list.end(); ++item) {
    if (list.is_object()) {
      // An array holds the values of a repeated header.
      for (auto value = item->is_array() ? item->begin() : item; value != item->end(); ++value) {
        BECK_TRY(add_header(item->key, *value, headers));
      }
    } else if (item->is_string() && std::next(item) != list.end() &&
               !std::next(item)->is_object()) {
      // kcat lists names and values in turn.
      const std::string_view name = (item++)->text;
      BECK_TRY(add_header(name, *item, headers));
    } else {
      BECK_TRY(parse_header_entry(*item, headers));
    }
  }
  return {};
}

Status JsonParser::parse_header_entry(const JsonValue& entry,
                                      std::vector<record::Header>& headers) {
  std::optional<ByteView> key;
  std::optional<ByteView> bytes;
  for (const JsonValue& member : entry) {
    if (member.key != "key" && member.key != "value" && member.key != "value_base64") {
      return misshapen_headers();
    }
    auto& target = member.key == "key" ? key : bytes;
    BECK_ASSIGN(target, parse_bytes(member, base64_in(member, true)));
  }
  if (!key) {
    return misshapen_headers();
  }
  headers.push_back({*key, bytes});
  return {};
}

Status JsonParser::add_header(ByteView key, const JsonValue& value,
                              std::vector<record::Header>& headers) {
  BECK_ASSIGN(const std::optional<ByteView> bytes, parse_bytes(value, base64_in(value, false)));
  headers.push_back({original_bytes(key), bytes});
  return {};
}

Result<std::optional<ByteView>> JsonParser::parse_bytes(const JsonValue& value,
                                                        const JsonValue* base64) {
  if (value.is_null()) {
    return std::nullopt;
  }
  if (base64 != nullptr) {
    auto bytes = base64->is_string() ? decode_base64(base64->text) : std::nullopt;
    if (!bytes) {
      return failure("\"{}\" is not valid base64", value.key);
    }
    return ByteView(decoded_.emplace_back(*std::move(bytes)));
  }
  if (value.is_string()) {
    return original_bytes(value.text);
  }
  append_json(decoded_.emplace_back(), value);
  return original_bytes(decoded_.back());
}

} // namespace

std::unique_ptr<RecordParser> make_json_parser(JsonParsing options) {
  return std::make_unique<JsonParser>(std::move(options));
}

} // namespace beck::pipeline
