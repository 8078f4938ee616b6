#include "cmd/consume/java_text.h"

#include "base/text.h"
#include "base/text_encoding.h"

#include <cmath>
#include <fmt/format.h>

namespace beck::cmd {
namespace {

constexpr std::string_view replacement = "\xef\xbf\xbd";

/// The length of the character that `bytes` starts with, or of as much as could have begun one.
size_t utf8_prefix_length(ByteView bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  const size_t length = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  int high = lead == 0xf4 ? 0x8f : 0xbf;
  size_t count = 1;
  for (; count < std::min(length, bytes.size()); ++count, low = 0x80, high = 0xbf) {
    const auto byte = static_cast<uint8_t>(bytes[count]);
    if (byte < low || byte > high) {
      break;
    }
  }
  return count;
}

void append_utf8(std::string& out, ByteView bytes) {
  if (is_utf8(bytes)) {
    out += bytes;
    return;
  }
  while (!bytes.empty()) {
    const ByteView character = bytes.substr(0, utf8_prefix_length(bytes));
    out += is_utf8(character) ? character : replacement;
    bytes.remove_prefix(character.size());
  }
}

void append_utf16(std::string& out, ByteView bytes, bool is_little_endian) {
  const auto take_unit = [&] {
    const auto unit = load_big_endian<uint16_t>(bytes.data());
    bytes.remove_prefix(2);
    return static_cast<char16_t>(is_little_endian ? __builtin_bswap16(unit) : unit);
  };
  while (bytes.size() >= 2) {
    std::u16string character(1, take_unit());
    if ((character[0] & 0xfc00) == 0xd800) {
      if (bytes.size() >= 2) {
        character += take_unit();
      } else {
        bytes = {};
      }
    }
    const auto text = utf16_to_utf8(character);
    out += text ? std::string_view(*text) : replacement;
  }
  out += bytes.empty() ? "" : replacement;
}

template <class Real> void append_real(std::string& out, Real value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const double size = std::abs(value);
  const bool is_plain = size == 0 || (size >= 1e-3 && size < 1e7);
  char buffer[64];
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer, std::to_chars(buffer, std::end(buffer), value, format).ptr);
  if (is_plain) {
    out += text.find('.') == text.npos ? text + ".0" : text;
    return;
  }
  // Java always gives two digits, and the closest two.
  if (text.find('.') == text.npos) {
    text.assign(buffer, std::to_chars(buffer, std::end(buffer), value, format, 1).ptr);
  }
  const size_t mark = text.find('e');
  out += fmt::format("{}E{}", text.substr(0, mark), *parse_number<int>(text.substr(mark + 1)));
}

} // namespace

std::optional<Charset> charset_named(std::string_view name) {
  constexpr std::pair<std::string_view, Charset> names[] = {
      {"utf8", Charset::utf8},         {"iso88591", Charset::latin1},
      {"latin1", Charset::latin1},     {"usascii", Charset::ascii},
      {"ascii", Charset::ascii},       {"utf16", Charset::utf16},
      {"utf16be", Charset::utf16_big}, {"utf16le", Charset::utf16_little}};
  std::string plain = to_lower(name);
  std::erase_if(plain, [](char character) { return character == '-' || character == '_'; });
  for (const auto& [known, charset] : names) {
    if (plain == known) {
      return charset;
    }
  }
  return std::nullopt;
}

void append_decoded(std::string& out, ByteView bytes, Charset charset) {
  switch (charset) {
  case Charset::utf8:
    append_utf8(out, bytes);
    break;
  case Charset::latin1:
    out += latin1_to_utf8(bytes);
    break;
  case Charset::ascii:
    for (const char& byte : bytes) {
      out += static_cast<uint8_t>(byte) < 0x80 ? std::string_view(&byte, 1) : replacement;
    }
    break;
  case Charset::utf16: {
    const bool is_little_endian = bytes.starts_with("\xff\xfe");
    const bool has_mark = is_little_endian || bytes.starts_with("\xfe\xff");
    append_utf16(out, bytes.substr(has_mark ? 2 : 0), is_little_endian);
    break;
  }
  case Charset::utf16_big:
  case Charset::utf16_little:
    append_utf16(out, bytes, charset == Charset::utf16_little);
  }
}

void append_java_number(std::string& out, double value) {
  append_real(out, value);
}

void append_java_number(std::string& out, float value) {
  append_real(out, value);
}

} // namespace beck::cmd
