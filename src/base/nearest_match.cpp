#include "base/nearest_match.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>
#include <vector>

namespace beck {

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> two_above(right.size() + 1);
  std::vector<size_t> above(right.size() + 1);
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t replaced = above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::optional<std::string_view> nearest_match(std::string_view word,
                                              std::span<const std::string_view> candidates) {
  constexpr size_t shortest_prefix = 3;
  const size_t tolerance = std::clamp<size_t>(word.size() / 3, 1, 3);
  std::optional<std::string_view> nearest;
  size_t least = SIZE_MAX;
  for (const std::string_view candidate : candidates) {
    const bool is_prefix = word.size() >= shortest_prefix && candidate.starts_with(word);
    const size_t distance = std::min(edit_distance(word, candidate), is_prefix ? 1 : SIZE_MAX);
    if (distance <= tolerance && distance < least) {
      nearest = candidate;
      least = distance;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates,
                       std::string_view prefix) {
  const auto match = nearest_match(word, candidates);
  return match ? fmt::format("; did you mean '{}{}'?", prefix, *match) : "";
}

} // namespace beck
