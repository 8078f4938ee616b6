#pragma once

#include "base/bytes.h"

#include <array>
#include <bit>
#include <cstring>

namespace beck {

/// As `text.find(wanted, from)`, for texts of a record's size. There the C library's searches spend
/// their time on setting up, or on each false first byte.
inline size_t find_bytes(ByteView text, ByteView wanted, size_t from = 0) {
  using Block = char __attribute__((vector_size(16)));
  constexpr size_t block_bytes = sizeof(Block);
  if (wanted.size() < 2 || text.size() < from + wanted.size() + block_bytes) {
    return text.find(wanted, from);
  }
  // JSON has quotes everywhere, so the bytes next to them tell more.
  const size_t left = wanted.size() > 2 && wanted.front() == '"' ? 1 : 0;
  const size_t right = wanted.size() - (wanted.size() > 3 && wanted.back() == '"' ? 2 : 1);
  const size_t last_start = text.size() - wanted.size() + 1 - block_bytes;
  for (size_t start = from;; start = std::min(start + block_bytes, last_start)) {
    Block lefts;
    Block rights;
    std::memcpy(&lefts, text.data() + start + left, block_bytes);
    std::memcpy(&rights, text.data() + start + right, block_bytes);
    const auto halves =
        std::bit_cast<std::array<uint64_t, 2>>((lefts == wanted[left]) & (rights == wanted[right]));
    for (size_t half = 0; (halves[0] | halves[1]) != 0 && half < halves.size(); ++half) {
      static_assert(std::endian::native == std::endian::little);
      for (uint64_t hits = halves[half] & 0x0101'0101'0101'0101; hits != 0; hits &= hits - 1) {
        const size_t at = start + (8 * half) + (std::countr_zero(hits) / 8);
        if (std::memcmp(text.data() + at, wanted.data(), wanted.size()) == 0) {
          return at;
        }
      }
    }
    if (start == last_start) {
      return ByteView::npos;
    }
  }
}

} // namespace beck
