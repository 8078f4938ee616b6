#pragma once

#include "base/clock.h"
#include "net/event_loop.h"

namespace beck::broker {

/// The loop of the thread that starts, runs and stops a node.
struct MainLoop {
  net::EventLoop loop;
  /// What has ended the node.
  std::optional<Error> fatal_error;

  void fail(const Error& error) { fatal_error = fatal_error.value_or(error); }

  /// Runs the loop until `is_met()`, and gives false if `limit_ms` have passed first.
  Result<bool> wait_until(const auto& is_met, int64_t limit_ms = INT64_MAX) {
    constexpr int64_t poll_interval_ms = 50;
    const int64_t start_ms = steady_clock_ms();
    net::Timer glance(loop);
    while (!fatal_error && !is_met()) {
      if (steady_clock_ms() - start_ms >= limit_ms) {
        return false;
      }
      glance.start(poll_interval_ms, [] {});
      loop.run_once();
    }
    return fatal_error ? Result<bool>(*fatal_error) : true;
  }
};

} // namespace beck::broker
