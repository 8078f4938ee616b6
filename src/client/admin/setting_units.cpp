#include "client/admin/setting_units.h"

#include "base/text.h"
#include "base/time_text.h"

#include <array>
#include <cmath>

namespace beck::client {
namespace {

/// KB, MB, GB and TB are powers of 1000. KiB and K, and the others like them, are powers of 1024.
std::optional<int64_t> parse_size(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto amount = parse_number<double>(text.substr(0, digits));
  const std::string unit = to_lower(trim(text.substr(digits)));
  if (!amount || unit.empty()) {
    return std::nullopt;
  }
  const size_t power = std::string_view("bkmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos ||
      !(rest.empty() || (power > 0 && (rest == "b" || rest == "ib")))) {
    return std::nullopt;
  }
  const double bytes = *amount * std::pow(rest == "b" ? 1000 : 1024, power);
  return bytes < static_cast<double>(INT64_MAX) ? std::optional<int64_t>(std::llround(bytes))
                                                : std::nullopt;
}

std::optional<int64_t> parse_milliseconds(std::string_view text) {
  const auto duration_ms = parse_duration(text);
  return duration_ms >= 0 ? duration_ms : std::nullopt;
}

bool is_in_bytes(std::string_view name) {
  return name.ends_with(".bytes") || name.ends_with("_byte_rate") ||
         name.ends_with(".throttled.rate") || name.ends_with(".bytes.per.second") ||
         name.ends_with(".buffer.size");
}

} // namespace

void expand_units(Properties& settings) {
  for (auto& [name, value] : settings) {
    value = without_unit(name, value);
  }
}

std::string without_unit(std::string_view name, std::string_view value) {
  std::optional<int64_t> number;
  if (name.ends_with(".ms")) {
    number = parse_milliseconds(trim(value));
  } else if (is_in_bytes(name)) {
    number = parse_size(trim(value));
  }
  return number ? std::to_string(*number) : std::string(value);
}

std::string with_unit(std::string_view name, std::string_view value) {
  const int64_t number = parse_number<int64_t>(value).value_or(0);
  const auto units = name.ends_with(".ms") ? std::array{"d", "h", "m", "s"}
                                           : std::array{"TiB", "GiB", "MiB", "KiB"};
  for (const char* unit : units) {
    const auto one = parse_number<int64_t>(without_unit(name, fmt::format("1{}", unit)));
    if (one && number > 0 && number % *one == 0) {
      return fmt::format("{}{}", number / *one, unit);
    }
  }
  return std::string(value);
}

} // namespace beck::client
