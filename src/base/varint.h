#pragma once

#include "base/bytes.h"

// Base-128 integers, low bits first. Signed ones are zig-zag coded. ByteReader reads them.

namespace beck {

constexpr size_t max_varint_bytes = 10;

constexpr uint64_t zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

constexpr int64_t unzigzag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

constexpr size_t varint_size(int64_t value) {
  return (std::bit_width(zigzag(value) | 1) + 6) / 7;
}

/// Writes at most max_varint_bytes and returns the position after them.
inline char* store_unsigned_varint(char* target, uint64_t value) {
  while (value >= 0x80) {
    *target++ = static_cast<char>(value | 0x80);
    value >>= 7;
  }
  *target++ = static_cast<char>(value);
  return target;
}

inline char* store_varint(char* target, int64_t value) {
  return store_unsigned_varint(target, zigzag(value));
}

inline void append_unsigned_varint(Bytes& out, uint64_t value) {
  while (value >= 0x80) {
    out.push_back(static_cast<char>(value | 0x80));
    value >>= 7;
  }
  out.push_back(static_cast<char>(value));
}

} // namespace beck
