#pragma once

#include "base/bytes.h"
#include "base/result.h"

#include <map>
#include <vector>

// The one way to toml++, which reports by exception.

namespace beck::config {

/// A value in a TOML document, or the document itself.
struct TomlValue {
  enum class Kind : uint8_t { string, number, boolean, time, array, table };

  Kind kind = Kind::table;
  /// Empty for the document and for an item of an array.
  std::string key;
  /// From 1.
  size_t line = 0;
  /// Of a string, a number or a boolean.
  std::string text;
  /// An array's items, or a table's members in the order of their keys.
  std::vector<TomlValue> children;

  /// `contents` is in any encoding that decode_text() knows. An error starts with its line.
  static Result<TomlValue> parse(ByteView contents);

  /// As a setting has it, which for an array is with commas between the items. `name` is for the
  /// error.
  Result<std::string> as_setting(std::string_view name) const;
};

struct TomlSetting {
  std::string value;
  size_t line = 0;
};

using TomlSettings = std::map<std::string, TomlSetting, std::less<>>;

/// The values at any depth of a table, each under its keys joined with dots.
Result<TomlSettings> flatten(const TomlValue& table);

/// In quotes, on one line.
std::string toml_string(std::string_view text);
/// The same, but as the lines themselves wherever TOML can hold them unescaped.
std::string toml_lines(std::string_view text);
/// In quotes only if it has to be.
std::string toml_key(std::string_view key);

} // namespace beck::config
