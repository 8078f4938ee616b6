#include "base/buffer.h"

#include "base/invariant.h"

#include <algorithm>
#include <cstdlib>

namespace beck {

Buffer::~Buffer() {
  std::free(data_);
}

void Buffer::erase_front(size_t count) {
  BECK_INVARIANT(count <= size_);
  size_ -= count;
  if (count != 0 && size_ != 0) {
    std::memmove(data_, data_ + count, size_);
  }
}

void Buffer::grow(size_t needed) {
  const size_t capacity = std::max(needed, capacity_ + capacity_ / 2);
  void* grown = std::realloc(data_, capacity);
  BECK_INVARIANT(grown != nullptr);
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
}

} // namespace beck
