#pragma once

#include "base/logging.h"
#include "support/crashing_disk.h"

#include <cstdlib>
#include <doctest/doctest.h>
#include <numeric>

namespace beck::test {

/// Thousands of recoveries would each announce what they cut.
struct WithoutWarnings {
  WithoutWarnings() { set_log_level(LogLevel::error); }
  WithoutWarnings(const WithoutWarnings&) = delete;
  ~WithoutWarnings() { set_log_level(LogLevel::warning); }
};

/// One seed, or as many as $BECK_CRASH_SEEDS says.
inline std::vector<unsigned> crash_seeds() {
  const char* count = std::getenv("BECK_CRASH_SEEDS");
  std::vector<unsigned> seeds(count != nullptr ? std::stoul(count) : 1);
  std::iota(seeds.begin(), seeds.end(), 1);
  return seeds;
}

/// Runs a `Scenario(disk, seed)` once for each of its steps and each kind of fault. Afterwards the
/// process is killed or the power is cut, one recovery is interrupted as well, and the next must
/// pass the scenario's check(). Returns the number of steps.
template <class Scenario> int64_t fail_at_every_step(unsigned seed) {
  using enum CrashingDisk::Fault;
  for (int64_t step = 0;; ++step) {
    for (const auto fault : {crash, no_space, io_error}) {
      INFO("seed ", seed, ", step ", step, ", fault ", static_cast<int>(fault));
      std::mt19937 random(seed * 100'000 + step * 3 + static_cast<int>(fault));
      CrashingDisk disk(random());
      const auto stop = [&] { random() % 4 == 0 ? disk.restart() : disk.cut_power(); };
      Scenario scenario(disk, seed);
      disk.fail_at(step, fault);
      scenario.run();
      const bool has_failed = disk.has_failed();
      stop();
      disk.fail_at(static_cast<int64_t>(random() % 30), crash);
      static_cast<void>(scenario.recover());
      stop();
      scenario.check();
      if (!has_failed) {
        return step;
      }
    }
  }
}

} // namespace beck::test
