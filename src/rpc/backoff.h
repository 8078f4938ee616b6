#pragma once

#include "base/uuid.h"

#include <algorithm>
#include <utility>

namespace beck::rpc {

/// Delays that double up to a limit, each varied by a fifth so that clients do not retry in step.
class Backoff {
public:
  Backoff(int64_t first_ms, int64_t max_ms)
      : first_ms_(std::min(first_ms, max_ms)), max_ms_(max_ms), next_ms_(first_ms_) {}

  int64_t next_ms() {
    const int64_t delay = std::exchange(next_ms_, std::min(next_ms_ * 2, max_ms_));
    return delay * static_cast<int64_t>(80 + random_bits() % 41) / 100;
  }

  /// After a success.
  void reset() { next_ms_ = first_ms_; }

private:
  int64_t first_ms_;
  int64_t max_ms_;
  int64_t next_ms_;
};

} // namespace beck::rpc
