#include "base/text_encoding.h"

#include "base/text.h"

namespace beck {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& out, char32_t code_point) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  const int continuations = 1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  out += static_cast<char>((0xff80 >> continuations) | (code_point >> (6 * continuations)));
  for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | ((code_point >> shift) & 0x3f));
  }
}

bool is_high_surrogate(char32_t unit) {
  return (unit & 0xfc00) == 0xd800;
}

bool is_low_surrogate(char32_t unit) {
  return (unit & 0xfc00) == 0xdc00;
}

Result<std::string> decode_utf16(ByteView bytes, std::endian order) {
  if (bytes.size() % 2 != 0) {
    return failure("the UTF-16 text ends in the middle of a character");
  }
  std::u16string units;
  for (size_t i = 0; i < bytes.size(); i += 2) {
    const auto unit = load_big_endian<uint16_t>(&bytes[i]);
    units.push_back(order == std::endian::big ? unit : std::rotl(unit, 8));
  }
  return utf16_to_utf8(units);
}

/// How many bytes from the start are a UTF-8 sequence or the beginning of one, and at least 1.
size_t sequence_size(ByteView bytes) {
  const auto at = [&](size_t i) { return i < bytes.size() ? static_cast<uint8_t>(bytes[i]) : 0; };
  const bool is_overlong =
      at(0) < 0xc2 || (at(0) == 0xe0 && at(1) < 0xa0) || (at(0) == 0xf0 && at(1) < 0x90);
  if (is_overlong || at(0) > 0xf4 || (at(0) == 0xf4 && at(1) > 0x8f)) {
    return 1;
  }
  const size_t whole = std::countl_one(static_cast<uint8_t>(bytes[0]));
  size_t size = 1;
  while (size < whole && (at(size) & 0xc0) == 0x80) {
    ++size;
  }
  return size;
}

} // namespace

Result<std::string> decode_text(ByteView contents) {
  if (contents.starts_with("\xff\xfe\0\0"sv) || contents.starts_with("\0\0\xfe\xff"sv)) {
    return failure("the text is UTF-32; save it as UTF-8");
  }
  if (contents.starts_with("\xff\xfe")) {
    return decode_utf16(contents.substr(2), std::endian::little);
  }
  if (contents.starts_with("\xfe\xff")) {
    return decode_utf16(contents.substr(2), std::endian::big);
  }
  if (contents.find('\0') != ByteView::npos) {
    return failure("the text has NUL bytes, as UTF-16 without a byte-order mark does; "
                   "save it as UTF-8");
  }
  return std::string(contents.substr(contents.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

Result<std::string> utf16_to_utf8(std::u16string_view units) {
  std::string text;
  for (size_t i = 0; i < units.size(); ++i) {
    char32_t code_point = units[i];
    if (is_high_surrogate(code_point) && i + 1 < units.size() && is_low_surrogate(units[i + 1])) {
      code_point = 0x10000 + ((code_point & 0x3ff) << 10) + (units[++i] & 0x3ff);
    } else if (is_high_surrogate(code_point) || is_low_surrogate(code_point)) {
      return failure("U+{:04X} is half of a UTF-16 surrogate pair", uint32_t{code_point});
    }
    append_utf8(text, code_point);
  }
  return text;
}

std::string latin1_to_utf8(ByteView bytes) {
  std::string text;
  for (const char byte : bytes) {
    append_utf8(text, static_cast<uint8_t>(byte));
  }
  return text;
}

size_t utf16_size(std::string_view text) {
  size_t units = 0;
  for (const char character : text) {
    const auto byte = static_cast<uint8_t>(character);
    units += ((byte & 0xc0) != 0x80 ? 1 : 0) + (byte >= 0xf0 ? 1 : 0);
  }
  return units;
}

void append_as_utf8(std::string& out, ByteView bytes) {
  if (is_utf8(bytes)) {
    out += bytes;
    return;
  }
  while (!bytes.empty()) {
    const ByteView sequence = bytes.substr(0, sequence_size(bytes));
    out += is_utf8(sequence) ? sequence : "\uFFFD";
    bytes.remove_prefix(sequence.size());
  }
}

} // namespace beck
