#include "storage/key_map.h"

#include "base/invariant.h"
#include "base/uuid.h"

#include <algorithm>

namespace beck::storage {
namespace {

/// A quarter of the slots stay empty, which keeps searches short.
constexpr int64_t bytes_per_key = 32;

} // namespace

KeyMap::KeyMap(int64_t max_keys, int64_t max_bytes)
    : secret_{random_bits(), random_bits()},
      room_(std::max<int64_t>(std::min(max_keys, max_bytes / bytes_per_key), 1)),
      slot_count_(room_ * bytes_per_key / sizeof(Slot) + 1),
      slots_(static_cast<Slot*>(std::calloc(slot_count_, sizeof(Slot))), std::free) {
  BECK_INVARIANT(slots_);
}

KeyMap::Slot& KeyMap::slot_for(const Hash128& hash) const {
  size_t index = hash[0] % slot_count_;
  while (slots_[index].offset_plus_one != 0 && slots_[index].hash != hash) {
    index = index + 1 == slot_count_ ? 0 : index + 1;
  }
  return slots_[index];
}

bool KeyMap::put(ByteView key, Offset offset) {
  const Hash128 hash = siphash(secret_, key);
  Slot& slot = slot_for(hash);
  if (slot.offset_plus_one == 0) {
    if (room_ == 0) {
      return false;
    }
    --room_;
  }
  slot = {hash, offset.value + 1};
  return true;
}

Offset KeyMap::find(ByteView key) const {
  return Offset(slot_for(siphash(secret_, key)).offset_plus_one - 1);
}

} // namespace beck::storage
