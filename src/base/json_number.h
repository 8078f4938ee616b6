#pragma once

#include <compare>
#include <string_view>

namespace beck {

/// Compares the values of two JSON numbers exactly, whatever their size: 1.0 equals 1 and 10e-1,
/// and 9007199254740993 is above 9007199254740992. Each must be well formed.
std::strong_ordering compare_json_numbers(std::string_view left, std::string_view right);

/// Whether the whole of `token` is a JSON number.
bool is_json_number(std::string_view token);

/// Takes the digits off the front, and gives them.
inline std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
    ++count;
  }
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Takes the first character off the front if it is one of the two, and says whether it was.
inline bool take_one_of(std::string_view& text, char one, char other) {
  const bool is_there = !text.empty() && (text.front() == one || text.front() == other);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

} // namespace beck
