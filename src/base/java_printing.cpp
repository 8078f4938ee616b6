#include "base/java_printing.h"

#include "base/text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/core.h>
#include <numeric>

namespace beck {

namespace {

template <class Real> std::string print_real(Real value) {
  if (!std::isfinite(value)) {
    return std::isnan(value) ? "NaN" : fmt::format("{}Infinity", value < 0 ? "-" : "");
  }
  const double size = std::abs(value);
  const bool is_plain = size == 0 || (size >= 1e-3 && size < 1e7);
  char buffer[64];
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer, std::to_chars(buffer, std::end(buffer), value, format).ptr);
  const bool has_point = text.find('.') != std::string::npos;
  if (is_plain) {
    return has_point ? text : text + ".0";
  }
  // Java always gives two digits, and the closest two.
  if (!has_point) {
    text.assign(buffer, std::to_chars(buffer, std::end(buffer), value, format, 1).ptr);
  }
  const size_t mark = text.find('e');
  return fmt::format("{}E{}", text.substr(0, mark), *parse_number<int>(text.substr(mark + 1)));
}

} // namespace

std::string java_real(double value) {
  return print_real(value);
}

std::string java_real(float value) {
  return print_real(value);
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
