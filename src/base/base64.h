#pragma once

#include "base/bytes.h"

#include <optional>

namespace beck {

enum class Base64 : uint8_t {
  standard, ///< "+/" and padding
  url,      ///< "-_" and no padding
};

void append_base64(std::string& out, ByteView bytes, Base64 alphabet = Base64::standard);

/// Padding is optional. Gives nothing for text that is not base64.
std::optional<Bytes> decode_base64(std::string_view text, Base64 alphabet = Base64::standard);

} // namespace beck
