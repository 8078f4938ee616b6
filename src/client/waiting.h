#pragma once

#include "base/clock.h"
#include "client/cluster.h"

// For one-shot tools, which run the loop only while they wait. None may be called from a callback.

namespace beck::client {

/// Gives `start` a Done<T>, and runs the loop until that is called:
/// `wait_for<NodeId>(loop, [&](auto done) { cluster.find_coordinator(group, std::move(done)); })`.
template <class T = void, class Start> Result<T> wait_for(net::EventLoop& loop, Start start) {
  std::optional<Result<T>> outcome;
  start(Done<T>([&outcome](Result<T> result) { outcome.emplace(std::move(result)); }));
  while (!outcome) {
    loop.run_once();
  }
  return *std::move(outcome);
}

inline Status wait_for_bootstrap(Cluster& cluster) {
  return wait_for(cluster.loop(), [&](Done<> done) { cluster.bootstrap(std::move(done)); });
}

/// Sends a request and waits for its response, which must hold no records.
template <class Request>
Result<typename Request::Response> ask(net::EventLoop& loop, BrokerConnection& connection,
                                       Request request, SendOptions options = {}) {
  return wait_for<typename Request::Response>(
      loop, [&](auto done) { connection.send(std::move(request), std::move(done), options); });
}

inline void run_for(net::EventLoop& loop, int64_t duration_ms) {
  net::Timer timer(loop);
  timer.start(duration_ms, [] {});
  while (timer.is_running()) {
    loop.run_once();
  }
}

/// Calls `attempt`, which returns a Result, with back-off until it succeeds, fails with a code that
/// is not retriable, or default.api.timeout.ms is up. Returns the last outcome. A long wait is
/// reported with its last cause.
template <class Attempt> auto with_retries(Cluster& cluster, Attempt attempt) {
  const int64_t started_ms = steady_clock_ms();
  const int64_t deadline_ms = started_ms + cluster.settings().default_api_timeout_ms;
  std::optional<std::string> awaited;
  const WaitWatcher watcher(cluster.loop(), [&](int64_t since_ms) {
    return started_ms <= since_ms ? awaited : std::nullopt;
  });
  Backoff backoff = cluster.retry_backoff();
  for (;;) {
    auto outcome = attempt();
    const int64_t delay_ms = backoff.next_ms();
    if (outcome || !is_retriable(outcome.code()) || steady_clock_ms() + delay_ms > deadline_ms) {
      return outcome;
    }
    awaited = awaited_after(outcome.error());
    run_for(cluster.loop(), delay_ms);
  }
}

} // namespace beck::client
