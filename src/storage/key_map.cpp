#include "storage/key_map.h"

#include "base/uuid.h"

#include <algorithm>
#include <utility>

namespace beck::storage {
namespace {

/// A quarter of the slots stay empty, which keeps searches short.
constexpr int64_t bytes_per_key = 32;
constexpr int64_t first_capacity = 1024;

} // namespace

KeyMap::KeyMap(int64_t max_keys, int64_t max_bytes)
    : secret_{random_bits(), random_bits()},
      max_keys_(std::max<int64_t>(std::min(max_keys, max_bytes / bytes_per_key), 1)) {
  grow();
}

size_t KeyMap::find_slot(const Hash128& hash) const {
  size_t index = hash[0] % slots_.size();
  while (slots_[index].offset_plus_one != 0 && slots_[index].hash != hash) {
    index = index + 1 == slots_.size() ? 0 : index + 1;
  }
  return index;
}

void KeyMap::grow() {
  const int64_t doubled = std::max(2 * capacity_, first_capacity);
  capacity_ = 4 * doubled > max_keys_ ? max_keys_ : doubled;
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(capacity_ * bytes_per_key / sizeof(Slot) + 1));
  for (const Slot& slot : old) {
    if (slot.offset_plus_one != 0) {
      slots_[find_slot(slot.hash)] = slot;
    }
  }
}

bool KeyMap::put(ByteView key, Offset offset) {
  const Hash128 hash = siphash(secret_, key);
  size_t index = find_slot(hash);
  if (slots_[index].offset_plus_one == 0) {
    if (keys_ == max_keys_) {
      return false;
    }
    if (keys_++ == capacity_) {
      grow();
      index = find_slot(hash);
    }
  }
  slots_[index] = {hash, offset.value + 1};
  return true;
}

Offset KeyMap::find(ByteView key) const {
  return Offset(slots_[find_slot(siphash(secret_, key))].offset_plus_one - 1);
}

} // namespace beck::storage
