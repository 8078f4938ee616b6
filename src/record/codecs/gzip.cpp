#include "base/byte_reader.h"
#include "record/codecs/codecs.h"

#include <zlib.h>

// RFC 1952. Members' headers and trailers are read here, because zlib is stricter than Java.

namespace beck::record {
namespace {

// zlib asks for a gzip wrapper by adding 16 to the window's size, and for none by negating it.
constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr int raw_window_bits = -MAX_WBITS;

constexpr ByteView magic_and_method = "\x1f\x8b\x08";

namespace flag {
constexpr int header_crc = 0x02;
constexpr int extra = 0x04;
constexpr int name = 0x08;
constexpr int comment = 0x10;
constexpr int reserved = 0xe0;
} // namespace flag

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

uint32_t crc_of(ByteView bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Takes a member's header off `input` and gives its flags, if `input` starts with one.
std::optional<uint8_t> take_header(ByteView& input) {
  constexpr size_t time_and_origin_bytes = 6;
  ByteReader in(input);
  if (in.read_bytes(magic_and_method.size()) != magic_and_method) {
    return std::nullopt;
  }
  const auto flags = in.read<uint8_t>();
  in.read_bytes(time_and_origin_bytes);
  if ((flags & flag::extra) != 0) {
    in.read_bytes(little_endian(in.read_bytes(sizeof(uint16_t))));
  }
  for (const int text : {flag::name, flag::comment}) {
    if ((flags & text) != 0) {
      in.read_bytes(std::min(in.rest().find('\0'), in.remaining()) + 1);
    }
  }
  if ((flags & flag::header_crc) != 0) {
    const auto crc = static_cast<uint16_t>(crc_of(input.substr(0, input.size() - in.remaining())));
    if (little_endian(in.read_bytes(sizeof crc)) != crc) {
      return std::nullopt;
    }
  }
  if (in.failed()) {
    return std::nullopt;
  }
  input = in.rest();
  return flags;
}

/// Takes the rest of a member off `input`. False if it is damaged, or passes the limit.
bool inflate_member(z_stream& stream, ByteView& input, Buffer& out, size_t limit) {
  const size_t start = out.size();
  int state = inflateReset(&stream);
  while (state == Z_OK && out.size() <= limit) {
    state = step_zlib(stream, input, next_room(out, limit), out, inflate, Z_NO_FLUSH);
  }
  const ByteView member = out.view().substr(start);
  ByteReader trailer(input);
  const bool is_sound = state == Z_STREAM_END &&
                        little_endian(trailer.read_bytes(sizeof(uint32_t))) == crc_of(member) &&
                        little_endian(trailer.read_bytes(sizeof(uint32_t))) == member.size();
  input = trailer.rest();
  return is_sound && !trailer.failed();
}

} // namespace

void compress_gzip(ByteView input, Buffer& out, std::optional<int> level) {
  z_stream stream{};
  BECK_INVARIANT(deflateInit2(&stream, level.value_or(Z_DEFAULT_COMPRESSION), Z_DEFLATED,
                              gzip_window_bits, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  const MutableBytes room = out.spare(deflateBound(&stream, input.size()));
  BECK_INVARIANT(step_zlib(stream, input, room, out, deflate, Z_FINISH) == Z_STREAM_END);
  deflateEnd(&stream);
}

/// Java reads members for as long as a header follows, and ignores whatever else does.
Decoding decompress_gzip(ByteView input, Buffer& out, size_t limit, Framing& framing) {
  z_stream stream{};
  BECK_INVARIANT(inflateInit2(&stream, raw_window_bits) == Z_OK);
  bool is_sound = false;
  while (const auto flags = take_header(input)) {
    is_sound = inflate_member(stream, input, out, limit);
    if (!is_sound) {
      break;
    }
    if ((*flags & flag::reserved) != 0 || !input.empty()) {
      framing.is_irregular = true;
    }
  }
  inflateEnd(&stream);
  return is_sound ? Decoding::done : Decoding::damaged;
}

} // namespace beck::record
