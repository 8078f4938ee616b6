#pragma once

#include "base/bytes.h"
#include "base/result.h"

#include <optional>

// Bytes as Java decodes them, which is what Kafka's formatter prints, in UTF-8.

namespace beck::pipeline {

enum class Charset : uint8_t { utf8, latin1, ascii, utf16, utf16_big, utf16_little };

/// The charsets that every Java has, by their usual names.
std::optional<Charset> charset_named(std::string_view name);

/// What cannot be decoded becomes U+FFFD. It fails only as convert_utf16() does.
Status append_decoded(std::string& out, ByteView bytes, Charset charset);

} // namespace beck::pipeline
