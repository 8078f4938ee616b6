#pragma once

#include "base/bytes.h"
#include "base/result.h"

#include <bit>
#include <vector>

namespace beck {

/// The contents of a text file as people save it, in UTF-8: a UTF-8 byte-order mark is dropped, and
/// UTF-16 with its mark is converted. Other bytes and the line endings are kept as they are.
/// UTF-32, broken UTF-16 and text with NUL bytes (often UTF-16 without its mark) are errors.
Result<std::string> decode_text(ByteView contents);

/// The position of the first LF or CR from `from` on, or npos.
///
/// A search for one byte is fast. The windows keep that for LF from running through a whole block
/// again for each line that ends in CR alone.
inline size_t find_line_end(std::string_view text, size_t from) {
  constexpr size_t window_bytes = 1024;
  for (; from < text.size(); from += window_bytes) {
    const std::string_view window = text.substr(from, window_bytes);
    const size_t line_feed = window.find('\n');
    const size_t end = std::min(line_feed, window.substr(0, line_feed).find('\r'));
    if (end != window.npos) {
      return from + end;
    }
  }
  return text.npos;
}

/// Takes a line and its ending, if it has one, off the front of `text`, and returns the line.
std::string_view take_line(std::string_view& text);

/// The lines without their endings (LF, CRLF or CR). The last may lack one. Views into `text`.
std::vector<std::string_view> split_lines(std::string_view text);

/// Why convert_utf16() has stopped.
enum class Utf16End : uint8_t { whole, partial_character, unpaired_surrogate };

/// Takes the valid UTF-16 off the front of `bytes`, and appends it to `out` as UTF-8. A byte-order
/// mark is a character like any other. It fails only if iconv(3) cannot load glibc's gconv module
/// for UTF-16. Any thread may call it.
Result<Utf16End> convert_utf16(ByteView& bytes, std::endian order, std::string& out);

/// Fails on half a surrogate pair.
Result<std::string> utf16_to_utf8(std::u16string_view units);

std::string latin1_to_utf8(ByteView bytes);
/// The reverse. Nothing if the text has a character that Latin-1 lacks.
std::optional<Bytes> utf8_to_latin1(std::string_view text);

/// Java's String.length of UTF-8 text.
size_t utf16_size(std::string_view text);

/// Appends the bytes as Java decodes UTF-8: each broken sequence becomes one U+FFFD.
void append_as_utf8(std::string& out, ByteView bytes);

} // namespace beck
