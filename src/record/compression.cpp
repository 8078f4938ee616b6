#include "record/compression.h"

#include "base/byte_reader.h"

#include <algorithm>
#include <array>
#include <lz4frame.h>
#include <memory>
#include <snappy.h>
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

namespace beck::record {
namespace {

constexpr std::array<std::string_view, 5> names = {"none", "gzip", "snappy", "lz4", "zstd"};

enum class Outcome : uint8_t { done, damaged, too_large };

/// The room for one step of a streaming decoder, which may pass `limit` by one byte at most.
MutableBytes next_room(Buffer& out, size_t limit) {
  const MutableBytes room = out.spare(64 * kibibyte);
  return room.first(std::min(room.size(), limit + 1 - out.size()));
}

// zlib asks for a gzip wrapper by adding 16 to the window's size.
constexpr int gzip_window_bits = MAX_WBITS + 16;

/// Runs one deflate or inflate call from `input` into `room`.
int step_zlib(z_stream& stream, ByteView& input, MutableBytes room, Buffer& out,
              int (*step)(z_streamp, int), int flush) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(room.size());
  const int state = step(&stream, flush);
  input.remove_prefix(input.size() - stream.avail_in);
  out.commit(room.size() - stream.avail_out);
  return state;
}

void compress_gzip(ByteView input, Buffer& out, int level) {
  z_stream stream{};
  BECK_INVARIANT(
      deflateInit2(&stream, level, Z_DEFLATED, gzip_window_bits, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  const MutableBytes room = out.spare(deflateBound(&stream, input.size()));
  BECK_INVARIANT(step_zlib(stream, input, room, out, deflate, Z_FINISH) == Z_STREAM_END);
  deflateEnd(&stream);
}

Outcome decompress_gzip(ByteView input, Buffer& out, size_t limit) {
  z_stream stream{};
  BECK_INVARIANT(inflateInit2(&stream, gzip_window_bits) == Z_OK);
  int state = Z_OK;
  while (state == Z_OK && out.size() <= limit) {
    state = step_zlib(stream, input, next_room(out, limit), out, inflate, Z_NO_FLUSH);
    if (state == Z_STREAM_END && !input.empty()) {
      state = inflateReset(&stream);
    }
  }
  inflateEnd(&stream);
  return state == Z_STREAM_END ? Outcome::done : Outcome::damaged;
}

// Java frames snappy as the xerial library does: this header, two big-endian versions, and then
// blocks that each start with their length. Other clients send one bare block.
constexpr ByteView xerial_magic{"\x82SNAPPY\0", 8};
constexpr ByteView xerial_versions{"\0\0\0\1\0\0\0\1", 8};
constexpr size_t xerial_block_bytes = 32 * kibibyte;

void compress_snappy(ByteView input, Buffer& out) {
  out.append(xerial_magic);
  out.append(xerial_versions);
  for (size_t start = 0; start < input.size(); start += xerial_block_bytes) {
    const ByteView block = input.substr(start, xerial_block_bytes);
    char* target = out.spare(sizeof(int32_t) + snappy::MaxCompressedLength(block.size())).data();
    size_t length = 0;
    snappy::RawCompress(block.data(), block.size(), target + sizeof(int32_t), &length);
    store_big_endian(target, static_cast<int32_t>(length));
    out.commit(sizeof(int32_t) + length);
  }
}

Outcome decompress_snappy_block(ByteView block, Buffer& out, size_t limit) {
  size_t length = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &length)) {
    return Outcome::damaged;
  }
  if (out.size() + length > limit) {
    return Outcome::too_large;
  }
  if (!snappy::RawUncompress(block.data(), block.size(), out.spare(length + 1).data())) {
    return Outcome::damaged;
  }
  out.commit(length);
  return Outcome::done;
}

Outcome decompress_snappy(ByteView input, Buffer& out, size_t limit) {
  if (!input.starts_with(xerial_magic)) {
    return decompress_snappy_block(input, out, limit);
  }
  ByteReader in(input);
  Outcome outcome = Outcome::done;
  while (in.remaining() > 0 && outcome == Outcome::done) {
    if (in.rest().starts_with(xerial_magic)) {
      in.read_bytes(xerial_magic.size() + xerial_versions.size());
    } else {
      outcome = decompress_snappy_block(in.read_bytes(in.read<uint32_t>()), out, limit);
    }
  }
  return in.failed() ? Outcome::damaged : outcome;
}

void compress_lz4(ByteView input, Buffer& out, int level) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockSizeID = LZ4F_max64KB;
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;
  // Kafka's default level, 9, selects the fast compressor; any other selects the thorough one.
  preferences.compressionLevel = level == 9 ? 0 : level;
  const MutableBytes room = out.spare(LZ4F_compressFrameBound(input.size(), &preferences));
  const size_t length =
      LZ4F_compressFrame(room.data(), room.size(), input.data(), input.size(), &preferences);
  BECK_INVARIANT(LZ4F_isError(length) == 0);
  out.commit(length);
}

Outcome decompress_lz4(ByteView input, Buffer& out, size_t limit) {
  // Java cannot read blocks that refer to earlier ones, so they must not enter a log.
  constexpr size_t flags_position = 4;
  constexpr int independent_blocks = 0x20;
  if (input.size() <= flags_position || (input[flags_position] & independent_blocks) == 0) {
    return Outcome::damaged;
  }
  thread_local const auto context = [] {
    LZ4F_dctx* created = nullptr;
    BECK_INVARIANT(LZ4F_createDecompressionContext(&created, LZ4F_VERSION) == 0);
    return std::shared_ptr<LZ4F_dctx>(created, LZ4F_freeDecompressionContext);
  }();
  LZ4F_resetDecompressionContext(context.get());
  while (out.size() <= limit) {
    const MutableBytes room = next_room(out, limit);
    size_t written = room.size();
    size_t taken = input.size();
    const size_t wanted =
        LZ4F_decompress(context.get(), room.data(), &written, input.data(), &taken, nullptr);
    if (LZ4F_isError(wanted) != 0 || (wanted != 0 && written + taken == 0)) {
      break;
    }
    out.commit(written);
    input.remove_prefix(taken);
    if (wanted == 0) {
      return Outcome::done;
    }
  }
  return Outcome::damaged;
}

void compress_zstd(ByteView input, Buffer& out, int level) {
  thread_local const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const MutableBytes room = out.spare(ZSTD_compressBound(input.size()));
  const size_t length =
      ZSTD_compressCCtx(context.get(), room.data(), room.size(), input.data(), input.size(), level);
  BECK_INVARIANT(ZSTD_isError(length) == 0);
  out.commit(length);
}

Outcome decompress_zstd(ByteView input, Buffer& out, size_t limit) {
  thread_local const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // One call into enough room skips the streaming decoder's copy. A frame need not state its size,
  // so the room is guessed, and too little only costs another try.
  const size_t available = limit - out.size();
  const unsigned long long stated = ZSTD_getFrameContentSize(input.data(), input.size());
  if (stated < ZSTD_CONTENTSIZE_ERROR && stated > available) {
    return Outcome::too_large;
  }
  size_t wanted = stated < ZSTD_CONTENTSIZE_ERROR ? stated : 8 * input.size();
  while (true) {
    const MutableBytes room = out.spare(std::min(wanted, available) + 1);
    const size_t room_bytes = std::min(room.size(), available);
    const size_t length =
        ZSTD_decompressDCtx(context.get(), room.data(), room_bytes, input.data(), input.size());
    if (ZSTD_isError(length) == 0) {
      out.commit(length);
      return Outcome::done;
    }
    if (ZSTD_getErrorCode(length) != ZSTD_error_dstSize_tooSmall) {
      return Outcome::damaged;
    }
    if (room_bytes == available) {
      return Outcome::too_large;
    }
    wanted = 4 * room_bytes;
  }
}

Outcome run_decoder(Compression compression, ByteView input, Buffer& out, size_t limit) {
  switch (compression) {
  case Compression::none:
    out.append(input);
    return Outcome::done;
  case Compression::gzip:
    return decompress_gzip(input, out, limit);
  case Compression::snappy:
    return decompress_snappy(input, out, limit);
  case Compression::lz4:
    return decompress_lz4(input, out, limit);
  case Compression::zstd:
    return decompress_zstd(input, out, limit);
  }
  return Outcome::damaged;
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
    compress_gzip(input, out, level.value_or(Z_DEFAULT_COMPRESSION));
    break;
  case Compression::snappy:
    compress_snappy(input, out);
    break;
  case Compression::lz4:
    compress_lz4(input, out, level.value_or(0));
    break;
  case Compression::zstd:
    compress_zstd(input, out, level.value_or(ZSTD_CLEVEL_DEFAULT));
    break;
  }
}

Status decompress(Compression compression, ByteView input, Buffer& out, size_t max_bytes) {
  const size_t limit = out.size() + max_bytes;
  const Outcome outcome = run_decoder(compression, input, out, limit);
  if (outcome == Outcome::too_large || out.size() > limit) {
    return failure(ErrorCode::message_too_large,
                   "the batch decompresses to more than the limit of {} bytes", max_bytes);
  }
  if (outcome == Outcome::damaged) {
    return failure(ErrorCode::invalid_record, "the batch's {} data is damaged",
                   name_of(compression));
  }
  return {};
}

} // namespace beck::record
