#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace beck {

/// Without leading and trailing spaces and control characters, as Java's String.trim.
std::string_view trim(std::string_view text);

/// Every piece, empty ones too. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The trimmed items of a comma-separated list. Blank text has none.
std::vector<std::string> split_list(std::string_view text);

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

bool is_utf8(std::string_view text);

/// Java's String.hashCode of UTF-8 text, by which Kafka places groups and transactional ids.
int32_t java_hash_code(std::string_view text);

/// A decimal number that is the whole of `text` and fits T. A plus sign is allowed.
template <class T> std::optional<T> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

} // namespace beck
