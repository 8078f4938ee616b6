#pragma once

#include "base/bytes.h"

#include <optional>

// Values as Java turns them into text, which is what Kafka's formatter prints. All append UTF-8.

namespace beck::cmd {

enum class Charset : uint8_t { utf8, latin1, ascii, utf16, utf16_big, utf16_little };

/// The charsets that every Java has, by their usual names.
std::optional<Charset> charset_named(std::string_view name);

/// What cannot be decoded becomes U+FFFD.
void append_decoded(std::string& out, ByteView bytes, Charset charset);

/// The shortest digits that read back the same: "1.0", "0.001", "1.0E7", "NaN".
void append_java_number(std::string& out, double value);
void append_java_number(std::string& out, float value);

} // namespace beck::cmd
