#pragma once

#include "base/bytes.h"
#include "base/clock.h"

#include <atomic>
#include <utility>

namespace beck::net {

/// Memory that all of a node's connections share. Any thread may use it.
class MemoryBudget {
public:
  /// A part of it, until this is destroyed.
  class Share {
  public:
    Share() = default;
    Share(Share&& other) noexcept
        : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
    Share& operator=(Share&& other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Share() {
      if (bytes_ > 0) {
        budget_->used_ -= bytes_;
      }
    }

    int64_t bytes() const { return bytes_; }

  private:
    friend MemoryBudget;
    Share(MemoryBudget& budget, int64_t bytes) : budget_(&budget), bytes_(bytes) {}

    MemoryBudget* budget_ = nullptr;
    int64_t bytes_ = 0;
  };

  explicit MemoryBudget(int64_t capacity) : capacity_(capacity) {}

  /// Empty if there is no room. Large shares leave a quarter for those of the size that clients
  /// send by default, and one that is larger than that allows is given when little else is.
  Share take(int64_t bytes) {
    constexpr int64_t usual_bytes = 2 * mebibyte;
    const int64_t limit = bytes <= usual_bytes ? capacity_ : capacity_ - capacity_ / 4;
    for (int64_t used = used_; used + bytes <= limit || (bytes > limit && used <= capacity_ / 4);) {
      if (used_.compare_exchange_weak(used, used + bytes)) {
        return {*this, bytes};
      }
    }
    refused_ms_ = steady_clock_ms();
    return {};
  }

  int64_t used() const { return used_; }
  /// Whether anyone has been refused since then, or is about to be.
  bool is_wanted_since(int64_t steady_ms) const {
    return refused_ms_ >= steady_ms || used_ > capacity_ - capacity_ / 8;
  }

private:
  const int64_t capacity_;
  std::atomic<int64_t> used_ = 0;
  std::atomic<int64_t> refused_ms_ = INT64_MIN;
};

/// For the frames that are coming in, and for those that wait to go out.
struct Budgets {
  MemoryBudget incoming;
  MemoryBudget outgoing;
};

} // namespace beck::net
