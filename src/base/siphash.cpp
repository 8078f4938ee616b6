#include "base/siphash.h"

#include <bit>

namespace beck {
namespace {

static_assert(std::endian::native == std::endian::little);

struct State {
  uint64_t a, b, c, d;

  void mix(int rounds) {
    for (int i = 0; i < rounds; ++i) {
      a += b;
      c += d;
      b = std::rotl(b, 13) ^ a;
      d = std::rotl(d, 16) ^ c;
      a = std::rotl(a, 32) + d;
      c += b;
      b = std::rotl(b, 17) ^ c;
      d = std::rotl(d, 21) ^ a;
      c = std::rotl(c, 32);
    }
  }
  void absorb(uint64_t word) {
    d ^= word;
    mix(2);
    a ^= word;
  }
  uint64_t squeeze() {
    mix(4);
    return a ^ b ^ c ^ d;
  }
};

} // namespace

Hash128 siphash(const Hash128& key, ByteView input) {
  State state{key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d ^ 0xee,
              key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  uint64_t last = uint64_t{input.size()} << 56;
  for (uint64_t word = 0; input.size() >= sizeof word; input.remove_prefix(sizeof word)) {
    std::memcpy(&word, input.data(), sizeof word);
    state.absorb(word);
  }
  for (size_t i = 0; i < input.size(); ++i) {
    last |= uint64_t{static_cast<uint8_t>(input[i])} << (8 * i);
  }
  state.absorb(last);
  state.c ^= 0xee;
  const uint64_t first = state.squeeze();
  state.b ^= 0xdd;
  return {first, state.squeeze()};
}

} // namespace beck
