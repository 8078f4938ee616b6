#include "base/json_document.h"

#include "base/buffer.h"
#include "base/json_number.h"
#include "base/json_writer.h"
#include "base/text.h"

#include <simdjson.h>
#include <vector>

namespace beck {
namespace {

namespace ondemand = simdjson::ondemand;

std::string_view without_trailing_space(std::string_view token) {
  while (token.ends_with(' ') || token.ends_with('\n') || token.ends_with('\r') ||
         token.ends_with('\t')) {
    token.remove_suffix(1);
  }
  return token;
}

} // namespace

class JsonDocument::Builder {
public:
  Result<const JsonValue*> parse(std::string_view text);

private:
  simdjson::error_code add_all(ondemand::document& document);
  // By reference, since copying a value that has just been written stalls the processor.
  simdjson::error_code add(ondemand::value& value, std::string_view key, size_t depth);
  simdjson::error_code add_items(ondemand::value& value, size_t depth, uint32_t& count);
  simdjson::error_code add_members(ondemand::value& value, size_t depth, uint32_t& count);
  simdjson::error_code read_scalar(ondemand::value& value, JsonValue& scalar) const;

  ondemand::parser parser_;
  Buffer text_;
  /// Without any, every string is a view of the text.
  bool has_escapes_ = false;
  std::vector<JsonValue> values_;
};

Result<const JsonValue*> JsonDocument::Builder::parse(std::string_view text) {
  // In an array, a scalar is read like any other value, and what follows the value is seen.
  const size_t size = text.size() + 2;
  const MutableBytes room = text_.spare(size + simdjson::SIMDJSON_PADDING);
  room[0] = '[';
  text.copy(&room[1], text.size());
  room[size - 1] = ']';
  // Where brackets are left open, simdjson takes this byte for one more token.
  room[size] = '\0';
  has_escapes_ = text.find('\\') != std::string_view::npos;
  values_.clear();
  ondemand::document document;
  simdjson::error_code error = parser_.iterate(room.data(), size, room.size()).get(document);
  if (error == simdjson::SUCCESS) {
    error = add_all(document);
  }
  if (error == simdjson::DEPTH_ERROR) {
    return failure("it is nested more than {} levels deep", max_depth);
  }
  if (error != simdjson::SUCCESS) {
    return failure("it is not JSON: {}", simdjson::error_message(error));
  }
  return values_.data();
}

simdjson::error_code JsonDocument::Builder::add_all(ondemand::document& document) {
  ondemand::value outer;
  SIMDJSON_TRY(document.get_value().get(outer));
  uint32_t count = 0;
  SIMDJSON_TRY(add_items(outer, 0, count));
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return count == 0                ? simdjson::EMPTY
         : count > 1 || !is_at_end ? simdjson::TRAILING_CONTENT
                                   : simdjson::SUCCESS;
}

inline simdjson::error_code JsonDocument::Builder::add(ondemand::value& value, std::string_view key,
                                                       size_t depth) {
  const size_t index = values_.size();
  values_.emplace_back().key = key;
  const char first = value.raw_json_token()[0];
  if (first != '{' && first != '[') {
    return read_scalar(value, values_.back());
  }
  if (depth == max_depth) {
    return simdjson::DEPTH_ERROR;
  }
  uint32_t count = 0;
  SIMDJSON_TRY(first == '{' ? add_members(value, depth + 1, count)
                            : add_items(value, depth + 1, count));
  JsonValue& added = values_[index];
  added.kind = first == '{' ? JsonKind::object : JsonKind::array;
  added.size = count;
  added.extent = static_cast<uint32_t>(values_.size() - index);
  return simdjson::SUCCESS;
}

[[gnu::flatten]] simdjson::error_code
JsonDocument::Builder::add_items(ondemand::value& value, size_t depth, uint32_t& count) {
  ondemand::array array;
  SIMDJSON_TRY(value.get_array().get(array));
  for (auto found : array) {
    SIMDJSON_TRY(found.error());
    SIMDJSON_TRY(add(found.value_unsafe(), {}, depth));
    ++count;
  }
  return simdjson::SUCCESS;
}

[[gnu::flatten]] simdjson::error_code
JsonDocument::Builder::add_members(ondemand::value& value, size_t depth, uint32_t& count) {
  ondemand::object object;
  SIMDJSON_TRY(value.get_object().get(object));
  for (auto found : object) {
    SIMDJSON_TRY(found.error());
    ondemand::field& member = found.value_unsafe();
    std::string_view key;
    if (has_escapes_) {
      SIMDJSON_TRY(member.unescaped_key().get(key));
    } else {
      // Only a colon and white space lie between the closing quote and the value.
      const char* end = member.value().raw_json_token().data();
      while (*--end != '"') {
      }
      key = {member.key().raw(), end};
    }
    SIMDJSON_TRY(add(member.value(), key, depth));
    ++count;
  }
  return simdjson::SUCCESS;
}

inline simdjson::error_code JsonDocument::Builder::read_scalar(ondemand::value& value,
                                                               JsonValue& scalar) const {
  const std::string_view token = without_trailing_space(value.raw_json_token());
  if (token.starts_with('"')) {
    scalar.kind = JsonKind::string;
    if (has_escapes_) {
      return value.get_string().get(scalar.text);
    }
    scalar.text = token.substr(1, token.size() - 2);
    return value.get_raw_json_string().error();
  }
  scalar.text = token;
  if (token == "true" || token == "false") {
    scalar.kind = JsonKind::boolean;
  } else if (is_json_number(token)) { // simdjson's own check refuses those beyond 64 bits.
    scalar.kind = JsonKind::number;
  } else if (token != "null") {
    return simdjson::TAPE_ERROR;
  }
  return simdjson::SUCCESS;
}

JsonDocument::JsonDocument() : builder_(std::make_unique<Builder>()) {}
JsonDocument::JsonDocument(JsonDocument&&) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&&) noexcept = default;
JsonDocument::~JsonDocument() = default;

Result<const JsonValue*> JsonDocument::parse(std::string_view text) {
  return builder_->parse(text);
}

const JsonValue* JsonValue::find(std::string_view name) const {
  const JsonValue* last = nullptr;
  if (is_object()) {
    for (const JsonValue& member : *this) {
      last = member.key == name ? &member : last;
    }
  }
  return last;
}

const JsonValue* JsonValue::find_set(std::string_view name) const {
  const JsonValue* member = find(name);
  return member != nullptr && !member->is_null() ? member : nullptr;
}

int64_t JsonValue::integer_or(std::string_view name, int64_t otherwise) const {
  const JsonValue* member = find(name);
  return member != nullptr && member->is_number()
             ? parse_number<int64_t>(member->text).value_or(otherwise)
             : otherwise;
}

std::string JsonValue::describe() const {
  constexpr size_t max_shown_bytes = 40;
  if (is_array() || is_object()) {
    return is_array() ? "an array" : "an object";
  }
  size_t shown = std::min(text.size(), max_shown_bytes);
  while (shown < text.size() && (text[shown] & 0xc0) == 0x80) {
    --shown;
  }
  std::string words = is_string() ? "the string " : is_number() ? "the number " : "";
  if (is_string()) {
    append_json_string(words, text.substr(0, shown));
  } else {
    words += text.substr(0, shown);
  }
  return shown < text.size() ? words + "..." : words;
}

void append_json(std::string& out, const JsonValue& value) {
  if (value.is_string()) {
    append_json_string(out, value.text);
    return;
  }
  if (!value.is_array() && !value.is_object()) {
    out += value.text;
    return;
  }
  out += value.is_array() ? '[' : '{';
  for (const JsonValue& child : value) {
    if (&child != &*value.begin()) {
      out += ',';
    }
    if (value.is_object()) {
      append_json_string(out, child.key);
      out += ':';
    }
    append_json(out, child);
  }
  out += value.is_array() ? ']' : '}';
}

} // namespace beck
