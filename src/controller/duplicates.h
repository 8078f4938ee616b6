#pragma once

#include <functional>
#include <set>

namespace beck::controller {

/// The keys that more than one of `items` has. A request may name each thing only once.
template <class Items, class KeyOf> auto repeated_keys(const Items& items, KeyOf key_of) {
  using Key = std::remove_cvref_t<std::invoke_result_t<KeyOf, typename Items::const_reference>>;
  std::set<Key> seen;
  std::set<Key> repeated;
  for (const auto& item : items) {
    if (!seen.insert(std::invoke(key_of, item)).second) {
      repeated.insert(std::invoke(key_of, item));
    }
  }
  return repeated;
}

} // namespace beck::controller
