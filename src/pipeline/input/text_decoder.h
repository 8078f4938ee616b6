#pragma once

#include "base/buffer.h"
#include "base/result.h"

namespace beck::pipeline {

/// Turns a stream of text, cut anywhere, into UTF-8: it drops a byte-order mark and converts
/// UTF-16. It does no I/O.
class TextDecoder {
public:
  /// Without `is_text`, every byte passes as it is.
  explicit TextDecoder(bool is_text) : encoding_(is_text ? Encoding::undecided : Encoding::bytes) {}

  /// Appends the whole characters to `text`, also those before a fault.
  Status decode(ByteView bytes, bool is_last, Buffer& text);

private:
  enum class Encoding : uint8_t { undecided, bytes, utf16_little, utf16_big };

  Status decide_encoding();
  Status decode_utf16(bool is_last, Buffer& text);

  Encoding encoding_;
  /// What may be the start of a byte-order mark or of a character.
  Bytes undecoded_;
};

} // namespace beck::pipeline
