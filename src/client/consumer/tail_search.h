#pragma once

#include "base/ids.h"

#include <algorithm>
#include <vector>

namespace beck::client {

/// Finds where a partition's last records begin. Subtracting from the end offset is not enough:
/// compaction, transaction markers and aborted records leave offsets that hold nothing to read. So
/// it has ever wider stretches read, backwards from the end, and counts. It has no network.
class TailSearch {
public:
  /// The partition runs from `first` up to `end`. Begin with `advance(end)`.
  TailSearch(int64_t count, Offset first, Offset end)
      : wanted_(count), first_(first), from_(end), to_(end) {}

  /// Each record that was read, in order.
  void add(Offset offset) {
    if (offset < to_) {
      offsets_.push_back(offset);
    }
  }

  /// Given how far the reading has come, where it is to go on. Once is_done(), that is the answer.
  Offset advance(Offset position) {
    if (position < to_) {
      return position;
    }
    if (std::ssize(offsets_) >= wanted_) {
      is_done_ = true;
      return wanted_ == 0 ? to_ : *(offsets_.end() - wanted_);
    }
    wanted_ -= std::ssize(offsets_);
    offsets_.clear();
    to_ = from_;
    is_done_ = to_ - first_ <= wanted_;
    stretch_ = std::min(std::max(wanted_, stretch_ * growth), max_stretch);
    from_ = is_done_ ? first_ : std::max(first_, to_ - stretch_);
    return from_;
  }

  bool is_done() const { return is_done_; }

private:
  static constexpr int64_t growth = 8;
  /// In offsets. It bounds the memory.
  static constexpr int64_t max_stretch = 100'000;

  int64_t wanted_;
  Offset first_;
  /// The stretch being read, and the records found in it.
  Offset from_;
  Offset to_;
  std::vector<Offset> offsets_;
  int64_t stretch_ = 0;
  bool is_done_ = false;
};

} // namespace beck::client
