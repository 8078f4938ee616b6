#include "base/byte_reader.h"
#include "record/codecs/codecs.h"

#include <memory>
#include <zstd.h>
#include <zstd_errors.h>

// RFC 8878. beck decodes a frame in one call, which needs no window. Java uses the library's
// streaming decoder, which holds a frame to its window and that to 128 MiB.

namespace beck::record {
namespace {

constexpr uint64_t max_streamed_window_bytes = 128 * mebibyte;
/// How much Java asks for at a time. A frame that says that it fits is decoded with no window.
constexpr size_t java_read_bytes = 16 * kibibyte;

/// Reads a frame's header, and gives the size of its window.
uint64_t read_window(ByteReader& in) {
  constexpr int single_segment = 0x20;
  constexpr size_t dictionary_id_bytes[] = {0, 1, 2, 4};
  constexpr size_t content_size_bytes[] = {0, 2, 4, 8};
  const ByteView frame = in.rest();
  in.read<uint32_t>();
  const auto descriptor = in.read<uint8_t>();
  const bool has_window = (descriptor & single_segment) == 0;
  const uint8_t window = has_window ? in.read<uint8_t>() : 0;
  in.read_bytes(dictionary_id_bytes[descriptor & 3]);
  in.read_bytes(std::max<size_t>(content_size_bytes[descriptor >> 6], has_window ? 0 : 1));
  return has_window ? (uint64_t{kibibyte} << (window >> 3)) / 8 * (8 + (window & 7))
                    : ZSTD_getFrameContentSize(frame.data(), frame.size());
}

/// Reads a frame's blocks, and says whether they can give `output_bytes` with none of them over
/// `max_bytes`.
bool has_small_blocks(ByteReader& in, uint64_t max_bytes, size_t output_bytes) {
  constexpr size_t header_bytes = 3;
  constexpr int repeated_byte = 1;
  constexpr int compressed = 2;
  uint64_t most_output = 0;
  for (bool is_last = false; !is_last;) {
    const uint64_t header = little_endian(in.read_bytes(header_bytes));
    const uint64_t type = header >> 1 & 3;
    const uint64_t size = header >> 3;
    in.read_bytes(type == repeated_byte ? 1 : size);
    if (in.failed() || size > max_bytes) {
      return false;
    }
    most_output += type == compressed ? max_bytes : size;
    is_last = (header & 1) != 0;
  }
  return most_output >= output_bytes;
}

/// Decodes as Java does. The context is new, since one that has had a larger window is more
/// lenient.
bool streams_to(ByteView input, ByteView output) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  Bytes room(java_read_bytes, '\0');
  ZSTD_inBuffer source{input.data(), input.size(), 0};
  for (size_t wanted = 1; wanted != 0 || source.pos < source.size;) {
    ZSTD_outBuffer target{room.data(), room.size(), 0};
    const size_t taken = source.pos;
    wanted = ZSTD_decompressStream(context.get(), &target, &source);
    const bool is_stuck = wanted != 0 && target.pos == 0 && source.pos == taken;
    if (ZSTD_isError(wanted) != 0 || is_stuck || !output.starts_with({room.data(), target.pos})) {
      return false;
    }
    output.remove_prefix(target.pos);
  }
  return output.empty();
}

} // namespace

void compress_zstd(ByteView input, Buffer& out, std::optional<int> level) {
  thread_local const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const MutableBytes room = out.spare(ZSTD_compressBound(input.size()));
  const size_t length = ZSTD_compressCCtx(context.get(), room.data(), room.size(), input.data(),
                                          input.size(), level.value_or(ZSTD_CLEVEL_DEFAULT));
  BECK_INVARIANT(ZSTD_isError(length) == 0);
  out.commit(length);
}

Decoding decompress_zstd(ByteView input, Buffer& out, size_t limit) {
  thread_local const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // One call into enough room skips the streaming decoder's copy. A frame need not state its size,
  // so the room is guessed, and too little only costs another try.
  const size_t available = limit - out.size();
  const unsigned long long stated = ZSTD_getFrameContentSize(input.data(), input.size());
  if (stated < ZSTD_CONTENTSIZE_ERROR && stated > available) {
    return Decoding::too_large;
  }
  size_t wanted = stated < ZSTD_CONTENTSIZE_ERROR ? stated : 8 * input.size();
  while (true) {
    const MutableBytes room = out.spare(std::min(wanted, available) + 1);
    const size_t room_bytes = std::min(room.size(), available);
    const size_t length =
        ZSTD_decompressDCtx(context.get(), room.data(), room_bytes, input.data(), input.size());
    if (ZSTD_isError(length) == 0) {
      out.commit(length);
      return Decoding::done;
    }
    if (ZSTD_getErrorCode(length) != ZSTD_error_dstSize_tooSmall) {
      return Decoding::damaged;
    }
    if (room_bytes == available) {
      return Decoding::too_large;
    }
    wanted = 4 * room_bytes;
  }
}

Framing framing_of_zstd(ByteView input, ByteView output) {
  const bool is_one_frame =
      little_endian(input.substr(0, sizeof(uint32_t))) == ZSTD_MAGICNUMBER &&
      ZSTD_findFrameCompressedSize(input.data(), input.size()) == input.size();
  ByteReader in(input);
  const uint64_t window = is_one_frame ? read_window(in) : 0;
  const bool is_regular =
      is_one_frame && window <= max_streamed_window_bytes &&
      has_small_blocks(in, std::min<uint64_t>(window, ZSTD_BLOCKSIZE_MAX), output.size());
  // What fits in the window cannot refer to anything before it.
  if ((is_regular && output.size() <= window) || streams_to(input, output)) {
    return {.is_irregular = !is_regular};
  }
  return {.unreadable_in_java =
              "a window over 128 MiB, or blocks that do not keep to their window"};
}

} // namespace beck::record
