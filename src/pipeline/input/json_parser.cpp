#include "base/base64.h"
#include "base/nearest_match.h"
#include "pipeline/input/record_parser.h"

#include <bitset>
#include <simdjson.h>

namespace beck::pipeline {
namespace {

using simdjson::dom::element;

constexpr std::string_view field_names[] = {"topic", "partition", "offset", "timestamp",
                                            "key",   "value",     "headers"};

class JsonParser final : public RecordParser {
public:
  explicit JsonParser(bool keeps_partition) : keeps_partition_(keeps_partition) {}

  Status parse(std::string_view line, client::ProducerRecord& record,
               std::vector<record::Header>& headers) override;

private:
  Status parse_field(std::string_view name, element value, client::ProducerRecord& record,
                     std::vector<record::Header>& headers);
  Status parse_headers(element list, std::vector<record::Header>& headers);
  Result<std::optional<ByteView>> parse_bytes(std::string_view name, element value);

  const bool keeps_partition_;
  simdjson::dom::parser parser_;
  /// What this line gave in base64.
  std::deque<Bytes> decoded_;
};

Result<int64_t> parse_integer(std::string_view name, element value, int64_t min, int64_t max) {
  int64_t number = 0;
  if (value.get(number) != simdjson::SUCCESS || number < min || number > max) {
    return failure("\"{}\" must be a whole number from {} to {}", name, min, max);
  }
  return number;
}

Status JsonParser::parse(std::string_view line, client::ProducerRecord& record,
                         std::vector<record::Header>& headers) {
  decoded_.clear();
  if (!line.starts_with('{')) {
    return failure(R"(it is not a JSON object such as {{"key":"k","value":"v"}})");
  }
  simdjson::dom::object object;
  if (const auto error = parser_.parse(line.data(), line.size()).get(object)) {
    return failure("it is not JSON: {}", simdjson::error_message(error));
  }
  bool has_contents = false;
  std::bitset<std::size(field_names)> seen;
  for (const auto [name, value] : object) {
    const size_t index = std::ranges::find(field_names, name) - std::begin(field_names);
    if (index == seen.size()) {
      return failure("a record has no field \"{}\"{}", name, suggestion(name, field_names));
    }
    if (seen[index]) {
      return failure("it has \"{}\" twice", name);
    }
    seen[index] = true;
    BECK_TRY(parse_field(name, value, record, headers));
    has_contents = has_contents || name == "key" || name == "value";
  }
  if (!has_contents) {
    return failure(R"(it has neither "key" nor "value")");
  }
  if (record.topic.empty()) {
    return failure(R"(it has no "topic", and the command names none)");
  }
  return {};
}

Status JsonParser::parse_field(std::string_view name, element value, client::ProducerRecord& record,
                               std::vector<record::Header>& headers) {
  if (value.is_null()) {
    return {};
  }
  if (name == "key" || name == "value") {
    auto& target = name == "key" ? record.contents.key : record.contents.value;
    BECK_ASSIGN(target, parse_bytes(name, value));
  } else if (name == "headers") {
    return parse_headers(value, headers);
  } else if (name == "timestamp") {
    BECK_ASSIGN(record.contents.timestamp, parse_integer(name, value, -1, INT64_MAX));
  } else if (name == "partition" && keeps_partition_) {
    BECK_ASSIGN(const int64_t partition, parse_integer(name, value, 0, INT32_MAX));
    record.partition = static_cast<int32_t>(partition);
  } else if (name == "topic" && record.topic.empty() &&
             value.get(record.topic) != simdjson::SUCCESS) {
    return failure("\"topic\" must be a string");
  }
  return {};
}

Status JsonParser::parse_headers(element list, std::vector<record::Header>& headers) {
  const auto misshapen = [] {
    return failure(R"("headers" must be a list such as [{{"key":"k","value":"v"}}])");
  };
  simdjson::dom::array array;
  if (list.get(array) != simdjson::SUCCESS) {
    return misshapen();
  }
  for (const element item : array) {
    simdjson::dom::object object;
    if (item.get(object) != simdjson::SUCCESS) {
      return misshapen();
    }
    std::optional<ByteView> key;
    std::optional<ByteView> bytes;
    for (const auto [name, value] : object) {
      if (name != "key" && name != "value") {
        return misshapen();
      }
      auto& target = name == "key" ? key : bytes;
      BECK_ASSIGN(target, parse_bytes(name, value));
    }
    if (!key) {
      return misshapen();
    }
    headers.push_back({*key, bytes});
  }
  return {};
}

Result<std::optional<ByteView>> JsonParser::parse_bytes(std::string_view name, element value) {
  std::string_view text;
  if (value.is_null()) {
    return std::nullopt;
  }
  if (value.get(text) == simdjson::SUCCESS) {
    return text;
  }
  simdjson::dom::object object;
  if (value.get(object) != simdjson::SUCCESS || object.size() != 1 ||
      object["base64"].get(text) != simdjson::SUCCESS) {
    return failure(R"("{}" must be a string, null or {{"base64":"..."}})", name);
  }
  auto bytes = decode_base64(text);
  if (!bytes) {
    return failure("\"{}\" is not valid base64", name);
  }
  return ByteView(decoded_.emplace_back(*std::move(bytes)));
}

} // namespace

std::unique_ptr<RecordParser> make_json_parser(bool keeps_partition) {
  return std::make_unique<JsonParser>(keeps_partition);
}

} // namespace beck::pipeline
