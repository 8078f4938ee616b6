#pragma once

#include "net/watchers.h"

#include <csignal>
#include <optional>

namespace beck::cmd {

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
    // One hang-up may come from both the shell and the kernel, so it is never a second signal.
    if (!std::exchange(has_reported_, true) || number != SIGHUP) {
      on_signal_(number);
    }
  }

  Callback<void(int)> on_signal_;
  bool has_reported_ = false;
  net::SignalWatcher interrupt_;
  net::SignalWatcher terminate_;
  std::optional<net::SignalWatcher> hang_up_;
};

} // namespace beck::cmd
