#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace beck {

/// How many insertions, deletions, replacements and swaps of neighbours turn one into the other.
size_t edit_distance(std::string_view left, std::string_view right);

/// The candidate that `word` is probably a mistyping or the start of, if any is close enough.
std::optional<std::string_view> nearest_match(std::string_view word,
                                              std::span<const std::string_view> candidates);

/// "; did you mean 'PREFIXmatch'?" for the end of an error message, or nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates,
                       std::string_view prefix = "");

} // namespace beck
