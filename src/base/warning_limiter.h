#pragma once

#include "base/clock.h"

#include <atomic>

namespace beck {

/// Keeps a warning that clients can cause again and again from flooding the log. Any thread may
/// ask.
class WarningLimiter {
public:
  bool allows() {
    constexpr int64_t interval_ms = 10'000;
    const int64_t now_ms = steady_clock_ms();
    int64_t next_ms = next_ms_;
    return now_ms >= next_ms && next_ms_.compare_exchange_strong(next_ms, now_ms + interval_ms);
  }

private:
  std::atomic<int64_t> next_ms_ = 0;
};

} // namespace beck
