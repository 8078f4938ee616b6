#pragma once

#include "base/buffer.h"
#include "base/result.h"

namespace beck::record {

/// The numbers are those in a batch's attributes, where 5 to 7 mean nothing.
enum class Compression : uint8_t { none, gzip, snappy, lz4, zstd };

/// The most that the records of one batch may decompress to.
constexpr size_t max_decompressed_bytes = 256 * mebibyte;

/// "none", "gzip", "snappy", "lz4", "zstd" or "unknown".
std::string_view name_of(Compression compression);
std::optional<Compression> compression_named(std::string_view name);

/// Who else can read a stream that beck has decompressed.
struct Framing {
  /// Java reads it, but other clients need not: it is padded, say, or is several streams.
  bool is_irregular = false;
  /// What it has that Java's client cannot read. Empty if there is nothing.
  std::string_view unreadable_in_java;
};

// Both append to `out`, and keep one context per codec for each thread that calls them.

/// Writes the framing that Java's client reads. No level means the codec's default.
void compress(Compression compression, ByteView input, Buffer& out,
              std::optional<int> level = std::nullopt);

/// Fails with MESSAGE_TOO_LARGE soon after passing `max_bytes`, and otherwise with INVALID_RECORD.
/// It fills in `framing`, if that is given.
Status decompress(Compression compression, ByteView input, Buffer& out,
                  size_t max_bytes = max_decompressed_bytes, Framing* framing = nullptr);

} // namespace beck::record
