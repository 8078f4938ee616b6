#include "base/byte_reader.h"
#include "record/codecs/codecs.h"

#include <snappy.h>

namespace beck::record {
namespace {

// Java frames snappy as the xerial library does: this header, two big-endian versions, and then
// blocks that each start with their length. Other clients send one bare block.
constexpr ByteView xerial_magic{"\x82SNAPPY\0", 8};
constexpr ByteView xerial_versions{"\0\0\0\1\0\0\0\1", 8};
constexpr size_t xerial_block_bytes = 32 * kibibyte;

Decoding decompress_block(ByteView block, Buffer& out, size_t limit) {
  size_t length = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &length)) {
    return Decoding::damaged;
  }
  if (out.size() + length > limit) {
    return Decoding::too_large;
  }
  if (!snappy::RawUncompress(block.data(), block.size(), out.spare(length + 1).data())) {
    return Decoding::damaged;
  }
  out.commit(length);
  return Decoding::done;
}

} // namespace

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

Decoding decompress_snappy(ByteView input, Buffer& out, size_t limit, Framing& framing) {
  if (!input.starts_with(xerial_magic)) {
    return decompress_block(input, out, limit);
  }
  ByteReader in(input);
  in.read_bytes(xerial_magic.size() + xerial_versions.size());
  Decoding outcome = Decoding::done;
  while (in.remaining() >= sizeof(uint32_t) && outcome == Decoding::done) {
    if (!in.rest().starts_with(xerial_magic)) {
      outcome = decompress_block(in.read_bytes(in.read<uint32_t>()), out, limit);
      continue;
    }
    // Java goes on into a second stream, and checks the version of only such a one.
    framing.is_irregular = true;
    in.read_bytes(xerial_magic.size());
    if (in.read<int32_t>() < 1) {
      framing.unreadable_in_java = "a header with a version below 1";
    }
    in.read<int32_t>();
  }
  // Java ignores what is too short for a block's length.
  framing.is_irregular |= in.remaining() > 0;
  return in.failed() ? Decoding::damaged : outcome;
}

} // namespace beck::record
