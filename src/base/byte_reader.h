#pragma once

#include "base/varint.h"

namespace beck {

/// Reads untrusted bytes front to back. A read past the end fails the reader for good: that read
/// and all later ones give zero or an empty view, so a caller checks failed() once, at the end.
class ByteReader {
public:
  explicit ByteReader(ByteView bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool failed() const { return failed_; }
  size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  ByteView rest() const { return {next_, remaining()}; }

  void fail() {
    failed_ = true;
    next_ = end_;
  }

  /// A big-endian integer.
  template <std::integral T> T read() {
    if (remaining() < sizeof(T)) [[unlikely]] {
      fail();
      return 0;
    }
    next_ += sizeof(T);
    return load_big_endian<T>(next_ - sizeof(T));
  }

  ByteView read_bytes(size_t count) {
    if (remaining() < count) [[unlikely]] {
      fail();
      return {};
    }
    next_ += count;
    return {next_ - count, count};
  }

  uint32_t read_unsigned_varint() { return static_cast<uint32_t>(read_base_128(5)); }
  int32_t read_varint() { return static_cast<int32_t>(unzigzag(read_unsigned_varint())); }
  int64_t read_varlong() { return unzigzag(read_base_128(10)); }

private:
  uint64_t read_base_128(int max_bytes) {
    uint64_t value = 0;
    for (int i = 0; i < max_bytes && next_ != end_; ++i) {
      const auto byte = static_cast<uint8_t>(*next_++);
      value |= static_cast<uint64_t>(byte & 0x7f) << (7 * i);
      if (byte < 0x80) {
        return value;
      }
    }
    fail();
    return 0;
  }

  const char* next_;
  const char* end_;
  bool failed_ = false;
};

} // namespace beck
