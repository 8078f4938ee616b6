#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace beck {

/// Arbitrary bytes, owned. The names only tell a reader that the contents are not text.
using Bytes = std::string;
using ByteView = std::string_view;
using MutableBytes = std::span<char>;

constexpr int64_t kibibyte = 1024;
constexpr int64_t mebibyte = 1024 * kibibyte;

inline ByteView view_of(MutableBytes bytes) {
  return {bytes.data(), bytes.size()};
}

/// Converts between this machine's byte order and big-endian, in either direction.
template <std::integral T> constexpr T big_endian(T value) {
  if constexpr (sizeof(T) == 1 || std::endian::native == std::endian::big) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(static_cast<uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(static_cast<uint32_t>(value)));
  } else {
    return static_cast<T>(__builtin_bswap64(static_cast<uint64_t>(value)));
  }
}

template <std::integral T> T load_big_endian(const char* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return big_endian(value);
}

template <std::integral T> void store_big_endian(char* target, T value) {
  value = big_endian(value);
  std::memcpy(target, &value, sizeof value);
}

template <std::integral T> void append_big_endian(Bytes& out, T value) {
  char bytes[sizeof value];
  store_big_endian(bytes, value);
  out.append(bytes, sizeof bytes);
}

} // namespace beck
