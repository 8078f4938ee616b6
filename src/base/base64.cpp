#include "base/base64.h"

#include <algorithm>
#include <array>

namespace beck {
namespace {

constexpr std::string_view digits_of(Base64 alphabet) {
  return alphabet == Base64::standard
             ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
             : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
}

constexpr uint8_t not_a_digit = 0xff;

constexpr std::array<uint8_t, 256> values_of(Base64 alphabet) {
  std::array<uint8_t, 256> values{};
  values.fill(not_a_digit);
  uint8_t next = 0;
  for (const char digit : digits_of(alphabet)) {
    values[static_cast<uint8_t>(digit)] = next++;
  }
  return values;
}

} // namespace

void append_base64(std::string& out, ByteView bytes, Base64 alphabet) {
  const std::string_view digits = digits_of(alphabet);
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - start);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) {
      group |= static_cast<uint32_t>(static_cast<uint8_t>(bytes[start + i])) << (16 - 8 * i);
    }
    for (size_t i = 0; i <= count; ++i) {
      out.push_back(digits[(group >> (18 - 6 * i)) & 63]);
    }
    if (alphabet == Base64::standard && count < 3) {
      out.append(3 - count, '=');
    }
  }
}

std::optional<Bytes> decode_base64(std::string_view text, Base64 alphabet) {
  static constexpr auto standard_values = values_of(Base64::standard);
  static constexpr auto url_values = values_of(Base64::url);
  const auto& values = alphabet == Base64::standard ? standard_values : url_values;
  if (text.size() % 4 == 0 && text.ends_with('=')) {
    text.remove_suffix(text.ends_with("==") ? 2 : 1);
  }
  if (text.size() % 4 == 1) {
    return std::nullopt;
  }
  Bytes out;
  out.reserve(text.size() * 3 / 4);
  uint32_t bits = 0;
  int bit_count = 0;
  for (const char digit : text) {
    const uint8_t value = values[static_cast<uint8_t>(digit)];
    if (value == not_a_digit) {
      return std::nullopt;
    }
    bits = (bits << 6) | value;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      out.push_back(static_cast<char>(bits >> bit_count));
    }
  }
  return out;
}

} // namespace beck
