#pragma once

#include "quorum/transition.h"

#include <map>

namespace beck::quorum {

/// A member's requests to the others. Each address has at most one in flight, and is backed off
/// from after a failure. This also logs when the leader is found or cannot be reached. It belongs
/// to the member's thread.
class Peers {
public:
  /// `on_step` is given what a role makes of each response, once the role's handler has returned.
  Peers(MemberState& state, World& world, Callback<void(const Step&)> on_step)
      : state_(state), world_(world), on_step_(std::move(on_step)) {}

  /// An outage is counted from now.
  void start() { last_heard_ms_ = state_.now_ms(); }

  /// Whether a request may go to `address` now. If it must back off, a poll follows when it may.
  bool is_ready(const Address& address);
  bool has_any_in_flight() const;
  int64_t ready_at_ms(const Address& address) { return connections_[address].ready_at_ms; }

  /// `handle` takes the Result and returns a Step. The address is then backed off from, unless
  /// `handle` calls note_success(). `handle` is not called after abandon_requests(), so it may
  /// refer to the role that sent the request.
  template <class Request, class Handle>
  void send(const Address& address, Request request, Handle handle) {
    connections_[address].is_in_flight = true;
    auto done = [this, address, generation = generation_,
                 handle = std::move(handle)](const Result<typename Request::Response>& response) {
      if (accept_response(address, generation)) {
        on_step_(handle(response));
      }
    };
    world_.send(address, RaftRequest<Request>{std::move(request), std::move(done)});
  }
  /// Ends the backing off. The next request may go at `ready_at_ms`.
  void note_success(const Address& address, int64_t ready_at_ms = 0);

  /// For each change of role.
  void abandon_requests();
  /// Counts the calls of abandon_requests().
  uint64_t generation() const { return generation_; }
  void forget_backoff(const Address& address) { connections_.erase(address); }
  void forget_all_backoff() { connections_.clear(); }

  /// Logs a new leader, or the end of an outage.
  void note_leader_answered(const Address& leader);
  /// So that the next leader to answer is logged, even if it is the last one again.
  void forget_logged_leader() { logged_leader_.reset(); }
  /// Warns now and then, once an outage has outlasted an election.
  void warn_of(const Error& error);

private:
  struct Connection {
    bool is_in_flight = false;
    int64_t ready_at_ms = 0;
    int failures = 0;
  };

  bool accept_response(const Address& address, uint64_t generation);

  MemberState& state_;
  World& world_;
  const Callback<void(const Step&)> on_step_;
  std::map<Address, Connection> connections_;
  uint64_t generation_ = 0;

  int64_t last_heard_ms_ = 0;
  int64_t next_warning_ms_ = 0;
  std::optional<Address> logged_leader_;
};

} // namespace beck::quorum
