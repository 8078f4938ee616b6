#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>

namespace beck {

/// Keeps traffic to a number of bytes a second, with bursts of up to a second's worth. Bytes are
/// counted after they have gone, so a large batch is never stuck. Any thread may call it.
class RateLimit {
public:
  void set_rate(int64_t bytes_per_second) {
    const std::lock_guard lock(mutex_);
    if (bytes_per_second != rate_) {
      rate_ = std::max<int64_t>(bytes_per_second, 1);
      paid_at_ms_ = 0;
    }
  }

  void count(int64_t bytes, int64_t now_ms) {
    const std::lock_guard lock(mutex_);
    const auto now = static_cast<double>(now_ms);
    const double cost_ms = second_ms * static_cast<double>(bytes) / static_cast<double>(rate_);
    paid_at_ms_ = std::min(std::max(paid_at_ms_, now - second_ms) + cost_ms, now + max_debt_ms);
  }

  /// How long until more may go; 0 for now.
  int64_t delay_ms(int64_t now_ms) const {
    const std::lock_guard lock(mutex_);
    return std::max<int64_t>(static_cast<int64_t>(paid_at_ms_) - now_ms, 0);
  }

private:
  static constexpr double second_ms = 1000;
  /// Replicas in sync are counted and never held back, so their debt must not grow without end.
  static constexpr double max_debt_ms = 11'000;

  mutable std::mutex mutex_;
  int64_t rate_ = INT64_MAX;
  double paid_at_ms_ = 0;
};

} // namespace beck
