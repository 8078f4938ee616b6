#include "cmd/records/java_text.h"

#include "base/text.h"
#include "base/text_encoding.h"

namespace beck::cmd {
namespace {

constexpr std::string_view replacement = "\xef\xbf\xbd";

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
    append_as_utf8(out, bytes);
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

} // namespace beck::cmd
