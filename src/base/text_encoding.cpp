#include "base/text_encoding.h"

#include "base/text.h"

#include <cerrno>
#include <iconv.h>

namespace beck {
namespace {

using namespace std::string_view_literals;

/// iconv(3) from UTF-16 of one byte order to UTF-8. It keeps no state between calls.
class Utf16Converter {
public:
  explicit Utf16Converter(const char* encoding)
      : handle_(::iconv_open("UTF-8", encoding)),
        open_error_(reinterpret_cast<intptr_t>(handle_) == -1 ? errno : 0) {}
  Utf16Converter(const Utf16Converter&) = delete;
  ~Utf16Converter() {
    if (open_error_ == 0) {
      ::iconv_close(handle_);
    }
  }

  Result<Utf16End> convert(ByteView& bytes, std::string& out) {
    if (open_error_ != 0) {
      return failure("cannot convert UTF-16 ({}); is glibc's gconv module UTF-16.so installed?",
                     describe_errno(open_error_));
    }
    // A unit of two bytes becomes three at most, so the room never runs out.
    size_t room = bytes.size() / 2 * 3 + 4;
    out.resize(out.size() + room);
    char* to = &out[out.size() - room];
    char* from = const_cast<char*>(bytes.data());
    size_t unread = bytes.size();
    const bool is_whole = unread == 0 || ::iconv(handle_, &from, &unread, &to, &room) != SIZE_MAX;
    const Utf16End end = is_whole          ? Utf16End::whole
                         : errno == EINVAL ? Utf16End::partial_character
                                           : Utf16End::unpaired_surrogate;
    out.resize(out.size() - room);
    bytes.remove_prefix(bytes.size() - unread);
    return end;
  }

private:
  iconv_t handle_;
  int open_error_;
};

Result<std::string> decode_utf16(ByteView bytes, std::endian order) {
  if (bytes.size() % 2 != 0) {
    return failure("the UTF-16 text ends in the middle of a character");
  }
  std::string text;
  BECK_ASSIGN(const Utf16End end, convert_utf16(bytes, order, text));
  if (end != Utf16End::whole) {
    const auto unit = load_big_endian<uint16_t>(bytes.data());
    return failure("U+{:04X} is half of a UTF-16 surrogate pair",
                   order == std::endian::big ? unit : std::rotl(unit, 8));
  }
  return text;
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

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, find_line_end(text, 0));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_line(text));
  }
  return lines;
}

Result<Utf16End> convert_utf16(ByteView& bytes, std::endian order, std::string& out) {
  // Opening one costs more than converting a record does.
  thread_local Utf16Converter big_endian("UTF-16BE");
  thread_local Utf16Converter little_endian("UTF-16LE");
  return (order == std::endian::big ? big_endian : little_endian).convert(bytes, out);
}

Result<std::string> utf16_to_utf8(std::u16string_view units) {
  return decode_utf16({reinterpret_cast<const char*>(units.data()), 2 * units.size()},
                      std::endian::native);
}

std::string latin1_to_utf8(ByteView bytes) {
  std::string text;
  for (const char character : bytes) {
    if (const auto byte = static_cast<uint8_t>(character); byte < 0x80) {
      text += character;
    } else {
      text += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
    }
  }
  return text;
}

std::optional<Bytes> utf8_to_latin1(std::string_view text) {
  Bytes bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<uint8_t>(text[i]);
    const bool is_pair = lead >= 0x80 && i + 1 < text.size();
    bytes += static_cast<char>(is_pair ? (lead << 6) | (text[++i] & 0x3f) : lead);
  }
  return latin1_to_utf8(bytes) == text ? std::optional(bytes) : std::nullopt;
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
