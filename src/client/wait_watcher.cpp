#include "client/wait_watcher.h"

#include "base/clock.h"
#include "base/log_format.h"

#include <atomic>
#include <fmt/format.h>

namespace beck::client {
namespace {

constexpr int64_t look_interval_ms = 250;
/// Longer than the gaps within one outage, such as between two attempts to connect.
constexpr int64_t same_wait_ms = 10'000;

std::string_view missing_part(ErrorCode code) {
  switch (code) {
  case ErrorCode::network_exception:
  case ErrorCode::broker_not_available:
    return "a broker";
  case ErrorCode::leader_not_available:
  case ErrorCode::not_leader_or_follower:
    return "a leader";
  case ErrorCode::coordinator_not_available:
  case ErrorCode::coordinator_load_in_progress:
  case ErrorCode::not_coordinator:
    return "a coordinator";
  case ErrorCode::unknown_topic_or_partition:
    return "a topic";
  case ErrorCode::not_controller:
    return "a controller";
  case ErrorCode::not_enough_replicas:
  case ErrorCode::not_enough_replicas_after_append:
    return "in-sync replicas";
  default:
    return "the cluster";
  }
}

} // namespace

void report_wait(std::string_view what) {
  static std::atomic<int64_t> quiet_until_ms = 0;
  const int64_t now_ms = steady_clock_ms();
  if (now_ms >= quiet_until_ms.exchange(now_ms + same_wait_ms)) {
    log_notice(LogLevel::warning, fmt::format("waiting for {}", what));
  }
}

std::string awaited_after(const Error& cause) {
  return fmt::format("{}: {}", missing_part(cause.code), cause.message);
}

WaitWatcher::WaitWatcher(net::EventLoop& loop, Probe probe)
    : probe_(std::move(probe)), timer_(loop) {
  timer_.start(look_interval_ms, [this] { look(false); });
}

// It takes two looks in a row, since after this process has been held up an answer may lie unread.
void WaitWatcher::look(bool was_waiting) {
  const auto what = probe_(steady_clock_ms() - wait_notice_ms + look_interval_ms);
  if (what && was_waiting) {
    report_wait(*what);
  }
  timer_.start(look_interval_ms, [this, is_waiting = what.has_value()] { look(is_waiting); });
}

} // namespace beck::client
