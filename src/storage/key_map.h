#pragma once

#include "base/ids.h"
#include "base/siphash.h"

#include <vector>

namespace beck::storage {

/// The latest offset of each key, in bounded memory. It stores a key's hash in its place.
class KeyMap {
public:
  /// It grows with its keys, up to what `max_keys` need or `max_bytes` allow. The last step holds a
  /// quarter more for a moment.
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

  /// The slot that has the hash, or else the empty one where it belongs.
  size_t find_slot(const Hash128& hash) const;
  void grow();

  Hash128 secret_;
  int64_t max_keys_;
  int64_t keys_ = 0;
  /// How many keys the present slots may take.
  int64_t capacity_ = 0;
  std::vector<Slot> slots_;
};

} // namespace beck::storage
