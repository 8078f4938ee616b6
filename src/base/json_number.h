#pragma once

#include <compare>
#include <string_view>

namespace beck {

/// Compares the values of two JSON numbers exactly, whatever their size: 1.0 equals 1 and 10e-1,
/// and 9007199254740993 is above 9007199254740992. Each must be well formed.
std::strong_ordering compare_json_numbers(std::string_view left, std::string_view right);

/// Whether the whole of `token` is a JSON number.
bool is_json_number(std::string_view token);

} // namespace beck
