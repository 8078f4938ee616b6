#pragma once

#include "base/uuid.h"

#include <initializer_list>
#include <iterator>

namespace beck::simulation {

/// A run's only source of randomness: SplitMix64, which no library version can change.
class Chance {
public:
  explicit Chance(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }
  /// Both ends are included.
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(bits() % static_cast<uint64_t>(most - least + 1));
  }
  bool percent(int64_t likelihood) { return between(0, 99) < likelihood; }
  Uuid id() { return {bits() | 1, bits()}; }

  template <class T> T one_of(std::initializer_list<T> choices) { return pick(choices); }
  /// There must be at least one.
  auto& pick(auto& choices) { return *std::next(choices.begin(), bits() % choices.size()); }

private:
  uint64_t state_;
};

} // namespace beck::simulation
