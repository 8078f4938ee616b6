#pragma once

#include "base/ids.h"
#include "base/siphash.h"

#include <cstdlib>
#include <memory>

namespace beck::storage {

/// The latest offset of each key, in a fixed amount of memory. It stores a key's hash in its place.
class KeyMap {
public:
  /// Takes no more than `max_keys` need, and touches only the pages that it uses.
  KeyMap(int64_t max_keys, int64_t max_bytes);

  /// False if the key is new and there is no room for it.
  bool put(ByteView key, Offset offset);
  /// Unset for a key that it lacks.
  Offset find(ByteView key) const;

private:
  struct Slot {
    Hash128 hash;
    /// 0 in an empty slot.
    int64_t offset_plus_one;
  };

  Slot& slot_for(const Hash128& hash) const;

  Hash128 secret_;
  int64_t room_;
  size_t slot_count_;
  std::unique_ptr<Slot[], void (*)(void*)> slots_;
};

} // namespace beck::storage
