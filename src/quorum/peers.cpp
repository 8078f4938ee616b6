#include "quorum/peers.h"

#include "base/logging.h"

#include <algorithm>

namespace beck::quorum {
namespace {

/// An election takes less than this, and is no cause for a warning.
constexpr int64_t quiet_outage_ms = 3000;

} // namespace

bool Peers::is_ready(const Address& address) {
  const Connection& connection = connections_[address];
  return !connection.is_in_flight && state_.is_due(connection.ready_at_ms);
}

bool Peers::has_any_in_flight() const {
  return std::ranges::any_of(connections_,
                             [](const auto& entry) { return entry.second.is_in_flight; });
}

bool Peers::accept_response(const Address& address, uint64_t generation) {
  if (generation != generation_ || state_.fatal_error()) {
    return false;
  }
  constexpr int max_doublings = 3;
  Connection& connection = connections_[address];
  connection = {.ready_at_ms =
                    state_.now_ms() + (state_.tuning().retry_backoff_ms << connection.failures),
                .failures = std::min(connection.failures + 1, max_doublings)};
  return true;
}

void Peers::note_success(const Address& address, int64_t ready_at_ms) {
  connections_[address] = {.ready_at_ms = ready_at_ms};
}

void Peers::abandon_requests() {
  ++generation_;
  world_.abandon_requests();
  for (auto& [address, connection] : connections_) {
    if (std::exchange(connection.is_in_flight, false)) {
      connection.ready_at_ms = state_.now_ms();
    }
  }
}

void Peers::note_leader_answered(const Address& leader) {
  const int64_t now_ms = state_.now_ms();
  if (std::exchange(logged_leader_, leader) != leader) {
    log_info("the active controller is at {}", leader.to_string());
  } else if (now_ms - last_heard_ms_ > quiet_outage_ms) {
    log_info("the controller at {} answers again", leader.to_string());
  }
  last_heard_ms_ = now_ms;
}

void Peers::warn_of(const Error& error) {
  constexpr int64_t warning_interval_ms = 10'000;
  const int64_t now_ms = state_.now_ms();
  const bool is_other_cluster = error.code == ErrorCode::inconsistent_cluster_id;
  if ((is_other_cluster || now_ms - last_heard_ms_ > quiet_outage_ms) &&
      now_ms >= next_warning_ms_) {
    next_warning_ms_ = now_ms + warning_interval_ms;
    log_warning("cannot follow the controllers: {}", error.message);
  }
}

} // namespace beck::quorum
