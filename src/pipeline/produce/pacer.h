#pragma once

#include <algorithm>
#include <cstdint>

namespace beck::pipeline {

/// Spaces records evenly, so that no second has more than so many. A pause is not made up for.
class Pacer {
public:
  explicit Pacer(int64_t records_per_second)
      : interval_ns_((second_ns + catch_up_ns + records_per_second - 1) / records_per_second) {}

  /// How long until the next record may go; 0 for now.
  int64_t delay_ms(int64_t now_ns) const {
    return due_ns_ <= now_ns ? 0 : (due_ns_ - now_ns + millisecond_ns - 1) / millisecond_ns;
  }

  void note_sent(int64_t now_ns) {
    due_ns_ = std::max(due_ns_, now_ns - catch_up_ns) + interval_ns_;
  }

private:
  static constexpr int64_t millisecond_ns = 1'000'000;
  static constexpr int64_t second_ns = 1'000 * millisecond_ns;
  /// Timers are late, so the records of this much time may go at once. The interval allows for it.
  static constexpr int64_t catch_up_ns = 5 * millisecond_ns;

  const int64_t interval_ns_;
  int64_t due_ns_ = INT64_MIN;
};

} // namespace beck::pipeline
