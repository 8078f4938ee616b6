#pragma once

#include "base/callback.h"

#include <atomic>
#include <memory>

namespace beck {

/// A function that calls `done` once it and its copies have been called `count` times in all, from
/// any threads. It ignores its arguments.
inline auto count_down(size_t count, Task done) {
  return [left = std::make_shared<std::atomic<size_t>>(count),
          done = std::make_shared<Task>(std::move(done))](const auto&...) {
    if (--*left == 0) {
      (*done)();
    }
  };
}

} // namespace beck
