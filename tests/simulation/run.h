#pragma once

#include "events.h"

#include <string>

namespace beck::simulation {

struct Outcome {
  /// Empty if every check has held.
  std::string violation;
  Tally tally{};
  uint64_t fingerprint = 0;
};

/// A time of faults under load, and then a calm in which the cluster has to recover. The seed alone
/// decides all that happens.
Outcome run_seed(uint64_t seed, bool is_traced);

} // namespace beck::simulation
