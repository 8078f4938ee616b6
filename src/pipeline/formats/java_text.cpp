#include "pipeline/formats/java_text.h"

#include "base/text.h"
#include "base/text_encoding.h"

namespace beck::pipeline {
namespace {

constexpr std::string_view replacement = "\xef\xbf\xbd";

Status append_utf16(std::string& out, ByteView bytes, std::endian order) {
  for (;;) {
    BECK_ASSIGN(const Utf16End end, convert_utf16(bytes, order, out));
    out += end == Utf16End::whole ? "" : replacement;
    if (end != Utf16End::unpaired_surrogate) {
      return {};
    }
    // Java drops a high surrogate together with the unit after it.
    const bool is_high = (bytes[order == std::endian::big ? 0 : 1] & 0xfc) == 0xd8;
    bytes.remove_prefix(is_high ? 4 : 2);
  }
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

Status append_decoded(std::string& out, ByteView bytes, Charset charset) {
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
    return append_utf16(out, bytes.substr(has_mark ? 2 : 0),
                        is_little_endian ? std::endian::little : std::endian::big);
  }
  case Charset::utf16_big:
    return append_utf16(out, bytes, std::endian::big);
  case Charset::utf16_little:
    return append_utf16(out, bytes, std::endian::little);
  }
  return {};
}

} // namespace beck::pipeline
