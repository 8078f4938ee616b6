#pragma once

#include "base/bytes.h"

#include <utility>

namespace beck {

/// A growable byte array for bulk data. Unlike Bytes it leaves new space uninitialised, so room
/// that is reserved and never filled costs neither time nor resident memory.
class Buffer {
public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  char* data() { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  ByteView view() const { return {data_, size_}; }
  MutableBytes bytes() { return {data_, size_}; }

  /// All the room after the contents, at least `count` bytes. Fill some, then call commit().
  MutableBytes spare(size_t count) {
    if (capacity_ - size_ < count) [[unlikely]] {
      grow(size_ + count);
    }
    return {data_ + size_, capacity_ - size_};
  }
  void commit(size_t count) { size_ += count; }

  void append(ByteView bytes) {
    if (!bytes.empty()) {
      std::memcpy(spare(bytes.size()).data(), bytes.data(), bytes.size());
      commit(bytes.size());
    }
  }

  /// Keeps the first `size` bytes, and the capacity.
  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  void erase_front(size_t count);

private:
  void grow(size_t needed);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

} // namespace beck
