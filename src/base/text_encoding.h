#pragma once

#include "base/bytes.h"
#include "base/result.h"

#include <vector>

namespace beck {

/// The contents of a text file as people save it, in UTF-8: a UTF-8 byte-order mark is dropped, and
/// UTF-16 with its mark is converted. Other bytes and the line endings are kept as they are.
/// UTF-32, broken UTF-16 and text with NUL bytes (often UTF-16 without its mark) are errors.
Result<std::string> decode_text(ByteView contents);

/// The lines without their endings (LF, CRLF or CR). The last may lack one. Views into `text`.
std::vector<std::string_view> split_lines(std::string_view text);

/// Fails on half a surrogate pair.
Result<std::string> utf16_to_utf8(std::u16string_view units);

std::string latin1_to_utf8(ByteView bytes);

/// Java's String.length of UTF-8 text.
size_t utf16_size(std::string_view text);

/// Appends the bytes as Java decodes UTF-8: each broken sequence becomes one U+FFFD.
void append_as_utf8(std::string& out, ByteView bytes);

} // namespace beck
