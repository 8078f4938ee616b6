#include "base/json_number.h"

#include "base/text.h"

#include <algorithm>
#include <tuple>

namespace beck {
namespace {

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

/// 0.DIGITS times ten to the exponent. The digits neither start nor end with 0, and zero has none.
struct ExactNumber {
  int sign = 0;
  std::string digits;
  int64_t exponent = 0;

  explicit ExactNumber(std::string_view text) : sign(take_one_of(text, '-', '-') ? -1 : 1) {
    digits = take_digits(text);
    exponent = std::ssize(digits);
    digits += take_one_of(text, '.', '.') ? take_digits(text) : "";
    if (take_one_of(text, 'e', 'E')) {
      constexpr int64_t huge = INT64_MAX / 4;
      const int64_t written =
          parse_number<int64_t>(text).value_or(text.starts_with('-') ? -huge : huge);
      exponent += std::clamp(written, -huge, huge);
    }
    const size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
    digits.erase(0, zeros);
    digits.erase(digits.find_last_not_of('0') + 1);
    exponent -= static_cast<int64_t>(zeros);
    sign = digits.empty() ? 0 : sign;
  }
};

} // namespace

std::strong_ordering compare_json_numbers(std::string_view left, std::string_view right) {
  if (std::ranges::all_of(left, is_digit) && std::ranges::all_of(right, is_digit)) [[likely]] {
    return left.size() != right.size() ? left.size() <=> right.size() : left <=> right;
  }
  const ExactNumber first(left);
  const ExactNumber second(right);
  if (first.sign != second.sign || first.sign == 0) {
    return first.sign <=> second.sign;
  }
  const auto by_size =
      std::tie(first.exponent, first.digits) <=> std::tie(second.exponent, second.digits);
  return first.sign > 0 ? by_size : 0 <=> by_size;
}

bool is_json_number(std::string_view token) {
  take_one_of(token, '-', '-');
  const std::string_view whole = take_digits(token);
  if (whole.empty() || (whole.size() > 1 && whole.front() == '0') ||
      (take_one_of(token, '.', '.') && take_digits(token).empty())) {
    return false;
  }
  if (take_one_of(token, 'e', 'E')) {
    take_one_of(token, '+', '-');
    return !take_digits(token).empty() && token.empty();
  }
  return token.empty();
}

} // namespace beck
