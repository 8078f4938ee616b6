#include "pipeline/definition/table_reader.h"

#include "base/nearest_match.h"
#include "base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::pipeline::definition {
namespace {

using config::TomlValue;
using Kind = TomlValue::Kind;

std::string advice_for(const TomlValue& unknown, const std::vector<std::string_view>& keys) {
  const bool has_config = std::ranges::count(keys, "config") > 0;
  if (has_config && unknown.key.find('.') != std::string::npos) {
    return fmt::format("; a setting is written config.{} = ...", config::toml_key(unknown.key));
  }
  const std::string nearest = suggestion(unknown.key, keys);
  return nearest.empty() ? fmt::format("; the keys there are {}", fmt::join(keys, ", ")) : nearest;
}

Result<std::string> text_in(const TomlValue& value, std::string_view key) {
  if (value.kind != Kind::string) {
    return error_at(value, "{} must be a string, in quotes", key);
  }
  if (value.text.empty()) {
    return error_at(value, "{} is empty", key);
  }
  return value.text;
}

} // namespace

Result<TableReader> TableReader::open(const TomlValue& table, std::string_view what,
                                      const std::vector<std::string_view>& keys) {
  if (table.kind != Kind::table) {
    return error_at(table, "{} must be a table, with keys such as {}", what, keys.front());
  }
  for (const TomlValue& member : table.children) {
    if (std::ranges::count(keys, member.key) == 0) {
      return error_at(member, "unknown key '{}' in {}{}", member.key, what,
                      advice_for(member, keys));
    }
  }
  return TableReader(table);
}

const TomlValue* TableReader::find(std::string_view key) const {
  const auto found = std::ranges::find(table_->children, key, &TomlValue::key);
  return found == table_->children.end() ? nullptr : &*found;
}

Result<std::optional<std::string>> TableReader::text(std::string_view key) const {
  std::optional<std::string> text;
  if (const TomlValue* value = find(key)) {
    BECK_ASSIGN(text, text_in(*value, key));
  }
  return text;
}

Result<std::vector<std::string>> TableReader::texts(std::string_view key) const {
  std::vector<std::string> texts;
  const TomlValue* value = find(key);
  if (value == nullptr) {
    return texts;
  }
  for (const TomlValue& item :
       value->kind == Kind::array ? std::span(value->children) : std::span(value, 1)) {
    BECK_ASSIGN(texts.emplace_back(), text_in(item, key));
  }
  if (texts.empty()) {
    return error_at(*value, "{} is empty", key);
  }
  return texts;
}

Result<std::optional<std::string>>
TableReader::choice(std::string_view key, const std::vector<std::string_view>& words) const {
  BECK_ASSIGN(const auto given, text(key));
  if (!given) {
    return std::nullopt;
  }
  const auto found = std::ranges::find(words, to_lower(*given), to_lower);
  if (found == words.end()) {
    return error_at(*find(key), "{} must be one of {}, not '{}'", key, fmt::join(words, ", "),
                    *given);
  }
  return std::optional<std::string>(*found);
}

Result<std::optional<int32_t>> TableReader::count(std::string_view key, int32_t max) const {
  const TomlValue* value = find(key);
  if (value == nullptr) {
    return std::nullopt;
  }
  const int32_t number = parse_number<int32_t>(value->text).value_or(0);
  if (number < 1 || number > max) {
    return error_at(*value, "{} must be a whole number from 1 to {}", key, max);
  }
  return number;
}

Result<bool> TableReader::mark(std::string_view key) const {
  const TomlValue* value = find(key);
  if (value != nullptr && (value->kind != Kind::boolean || value->text != "true")) {
    return error_at(*value, "{} must be true, or left out", key);
  }
  return value != nullptr;
}

Result<std::span<const TomlValue>> TableReader::children(std::string_view key, Kind kind) const {
  const TomlValue* value = find(key);
  if (value == nullptr) {
    return std::span<const TomlValue>();
  }
  if (value->kind != kind) {
    return kind == Kind::table
               ? error_at(*value, "{0} must be a table, with headings such as [{0}.NAME]", key)
               : error_at(*value,
                          "{} must be an array of tables, with each heading in double brackets",
                          key);
  }
  return std::span(value->children);
}

} // namespace beck::pipeline::definition
