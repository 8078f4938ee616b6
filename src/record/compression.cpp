#include "record/compression.h"

#include "record/codecs/codecs.h"

#include <array>

namespace beck::record {
namespace {

constexpr std::array<std::string_view, 5> names = {"none", "gzip", "snappy", "lz4", "zstd"};

Decoding run_decoder(Compression compression, ByteView input, Buffer& out, size_t limit,
                     Framing& framing) {
  switch (compression) {
  case Compression::none:
    out.append(input);
    return Decoding::done;
  case Compression::gzip:
    return decompress_gzip(input, out, limit, framing);
  case Compression::snappy:
    return decompress_snappy(input, out, limit, framing);
  case Compression::lz4:
    return decompress_lz4(input, out, limit, framing);
  case Compression::zstd:
    return decompress_zstd(input, out, limit);
  }
  return Decoding::damaged;
}

} // namespace

std::string_view name_of(Compression compression) {
  const auto index = static_cast<size_t>(compression);
  return index < names.size() ? names[index] : "unknown";
}

std::optional<Compression> compression_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) {
    return std::nullopt;
  }
  return static_cast<Compression>(found - names.begin());
}

void compress(Compression compression, ByteView input, Buffer& out, std::optional<int> level) {
  switch (compression) {
  case Compression::none:
    out.append(input);
    break;
  case Compression::gzip:
    compress_gzip(input, out, level);
    break;
  case Compression::snappy:
    compress_snappy(input, out);
    break;
  case Compression::lz4:
    compress_lz4(input, out, level);
    break;
  case Compression::zstd:
    compress_zstd(input, out, level);
    break;
  }
}

Status decompress(Compression compression, ByteView input, Buffer& out, size_t max_bytes,
                  Framing* framing) {
  const size_t start = out.size();
  const size_t limit = start + max_bytes;
  Framing found;
  const Decoding outcome = run_decoder(compression, input, out, limit, found);
  if (outcome == Decoding::too_large || out.size() > limit) {
    return failure(ErrorCode::message_too_large,
                   "the batch decompresses to more than the limit of {} bytes", max_bytes);
  }
  if (outcome == Decoding::damaged) {
    return failure(ErrorCode::invalid_record, "the batch's {} data is damaged",
                   name_of(compression));
  }
  if (framing != nullptr) {
    *framing =
        compression == Compression::zstd ? framing_of_zstd(input, out.view().substr(start)) : found;
  }
  return {};
}

} // namespace beck::record
