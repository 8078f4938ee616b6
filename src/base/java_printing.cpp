#include "base/java_printing.h"

#include "base/text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/core.h>
#include <numeric>

namespace beck {

std::string java_double(double value) {
  if (!std::isfinite(value)) {
    return std::isnan(value) ? "NaN" : fmt::format("{}Infinity", value < 0 ? "-" : "");
  }
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char shortest[64];
  const char* end = std::to_chars(shortest, std::end(shortest), value, format).ptr;
  const std::vector<std::string_view> parts = split({shortest, end}, 'e');
  std::string text(parts[0]);
  if (text.find('.') == std::string::npos) {
    text += ".0";
  }
  return is_plain ? text : fmt::format("{}E{}", text, parse_number<int>(parts[1]).value_or(0));
}

std::vector<size_t> java_hash_map_order(std::span<const std::string_view> keys,
                                        size_t initial_capacity) {
  size_t buckets = std::bit_ceil(initial_capacity);
  while (keys.size() > buckets * 3 / 4) {
    buckets *= 2;
  }
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) {
    const auto hash = static_cast<uint32_t>(java_hash_code(keys[index]));
    return (hash ^ (hash >> 16)) % buckets;
  });
  return order;
}

} // namespace beck
