#pragma once

#include "base/clock.h"
#include "net/watchers.h"

#include <csignal>
#include <optional>

namespace beck::pipeline {

/// Reports SIGINT, SIGTERM and, unless it was ignored as under nohup, SIGHUP.
class StopSignals {
public:
  StopSignals(net::EventLoop& loop, Callback<void(int number)> on_signal)
      : on_signal_(std::move(on_signal)), interrupt_(loop, SIGINT, [this] { report(SIGINT); }),
        terminate_(loop, SIGTERM, [this] { report(SIGTERM); }) {
    struct sigaction action{};
    ::sigaction(SIGHUP, nullptr, &action);
    if (action.sa_handler != SIG_IGN) {
      hang_up_.emplace(loop, SIGHUP, [this] { report(SIGHUP); });
    }
  }

private:
  void report(int number) {
    // One hang-up may come from both the shell and the kernel, and timeout(1) sends SIGTERM to
    // both its child and the process group. Neither is a second signal.
    constexpr int64_t echo_ms = 100;
    if (first_ == 0) {
      first_ = number;
      first_at_ms_ = steady_clock_ms();
    } else if (number == SIGHUP || (number == SIGTERM && first_ == SIGTERM &&
                                    steady_clock_ms() - first_at_ms_ < echo_ms)) {
      return;
    }
    on_signal_(number);
  }

  Callback<void(int)> on_signal_;
  int first_ = 0;
  int64_t first_at_ms_ = 0;
  net::SignalWatcher interrupt_;
  net::SignalWatcher terminate_;
  std::optional<net::SignalWatcher> hang_up_;
};

} // namespace beck::pipeline
