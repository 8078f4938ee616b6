#pragma once

#include "config/toml.h"

#include <span>

namespace beck::pipeline::definition {

template <class... Args>
Error error_at(const config::TomlValue& value, fmt::format_string<Args...> format, Args&&... args) {
  return failure("line {}: {}", value.line, fmt::format(format, std::forward<Args>(args)...));
}

/// Reads the members of a TOML table by their keys, and refuses a value of the wrong kind. What is
/// absent reads as nothing. Every error starts with its line. The table outlives it.
class TableReader {
public:
  /// Fails unless `table` is one, with no other keys than these. `what` follows "in" in messages.
  static Result<TableReader> open(const config::TomlValue& table, std::string_view what,
                                  const std::vector<std::string_view>& keys);

  /// Null if it is absent.
  const config::TomlValue* find(std::string_view key) const;

  /// It is not empty.
  Result<std::optional<std::string>> text(std::string_view key) const;
  /// One string, or an array of at least one.
  Result<std::vector<std::string>> texts(std::string_view key) const;
  /// One of these words, which the file may have in any case.
  Result<std::optional<std::string>> choice(std::string_view key,
                                            const std::vector<std::string_view>& words) const;
  /// From 1 to `max`.
  Result<std::optional<int32_t>> count(std::string_view key, int32_t max = INT32_MAX) const;
  /// Whether it is there. Its only value is true.
  Result<bool> mark(std::string_view key) const;
  /// The members of a table, or the items of an array.
  Result<std::span<const config::TomlValue>> children(std::string_view key,
                                                      config::TomlValue::Kind kind) const;

private:
  explicit TableReader(const config::TomlValue& table) : table_(&table) {}

  const config::TomlValue* table_;
};

} // namespace beck::pipeline::definition
