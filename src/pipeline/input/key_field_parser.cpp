#include "pipeline/input/key_field_parser.h"

#include "base/json_writer.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "pipeline/input/json_mistakes.h"

namespace beck::pipeline {

bool KeyFieldParser::is_blank(std::string_view text) const {
  return parsed_ahead_ == nullptr && trim(text).empty();
}

bool KeyFieldParser::parse_ahead(std::string_view text) {
  const auto root = document_.parse(text);
  parsed_ahead_ = root ? *root : nullptr;
  return parsed_ahead_ != nullptr;
}

Status KeyFieldParser::parse(std::string_view text, client::ProducerRecord& record,
                             std::vector<record::Header>&) {
  const JsonValue* root = std::exchange(parsed_ahead_, nullptr);
  if (root == nullptr) {
    const Result<const JsonValue*> parsed = document_.parse(text);
    if (!parsed) {
      return name_json_mistake(text, parsed.error());
    }
    root = *parsed;
  }
  record.contents.value = text;
  const JsonValue* key = field_.path.find(*root);
  has_found_field_ |= key != nullptr;
  if (key == nullptr || key->is_null()) [[unlikely]] {
    if (field_.may_be_null && (root->is_object() || root->is_array())) {
      if (!suggested_field_) {
        suggested_field_ = suggest_field(*root);
      }
      return {};
    }
    return key == nullptr
               ? describe_missing_key(*root)
               : failure("its key, {}, is null; give -Z to send it with a null key", field_.name);
  }
  if (key->is_object() || key->is_array() || (key->is_string() && field_.is_json)) {
    key_.clear();
    append_json(key_, *key);
    record.contents.key = key_;
  } else {
    record.contents.key = key->text;
  }
  return {};
}

std::optional<std::string> KeyFieldParser::missing_field_warning() const {
  if (has_found_field_ || !suggested_field_) {
    return std::nullopt;
  }
  return fmt::format("no value has the field {}, so every key is null{}", field_.name,
                     *suggested_field_);
}

std::string KeyFieldParser::suggest_field(const JsonValue& root) const {
  const auto* first = std::get_if<std::string>(field_.path.steps().data());
  if (!root.is_object() || first == nullptr || root.find(*first) != nullptr) {
    return "";
  }
  std::vector<std::string_view> names;
  for (const JsonValue& member : root) {
    names.push_back(member.key);
  }
  return suggestion(*first, names, ".");
}

Error KeyFieldParser::describe_missing_key(const JsonValue& root) const {
  if (!root.is_object()) {
    return failure("it is {}, which has no field {} for the key", root.describe(), field_.name);
  }
  for (const JsonValue& member : root) {
    if (member.is_array() && member.size > 0 && field_.path.find(*member.begin()) != nullptr) {
      return failure("it has no field {} for the key, but the items of {} have; to load those, "
                     "pipe the file through jq -c '.{}[]'",
                     field_.name, json_string(member.key), json_string(member.key));
    }
  }
  const std::string hint = suggest_field(root);
  return failure("it has no field {} for the key{}", field_.name,
                 hint.empty() ? "; give -Z to send it with a null key" : hint);
}

} // namespace beck::pipeline
