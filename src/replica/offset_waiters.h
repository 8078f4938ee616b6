#pragma once

#include "base/ids.h"

#include <map>
#include <vector>

namespace beck::replica {

/// Callbacks that each wait for an offset to be reached. Whoever takes them calls them.
template <class Done> class OffsetWaiters {
public:
  bool empty() const { return waiters_.empty(); }
  void add(Offset offset, Done done) { waiters_.emplace(offset, std::move(done)); }

  /// Those that wait for `end` or less, the lowest offset first.
  std::vector<Done> take_until(Offset end) {
    std::vector<Done> taken;
    while (!waiters_.empty() && waiters_.begin()->first <= end) {
      taken.push_back(std::move(waiters_.extract(waiters_.begin()).mapped()));
    }
    return taken;
  }
  std::vector<Done> take_all() { return take_until(Offset(INT64_MAX)); }

private:
  std::multimap<Offset, Done> waiters_;
};

} // namespace beck::replica
