#pragma once

#include "controller/channel.h"
#include "rpc/broker_connection.h"

#include <array>

namespace beck::controller {

/// Gets requests to the active controller of a quorum, sending each again, to whichever is active
/// by then, until it is answered or its time is up. It belongs to its loop, and a `done` must not
/// call it.
class RemoteRequests {
public:
  /// `serve_here` takes a request to this node's own controller, which answers on any thread.
  RemoteRequests(net::EventLoop& loop, NodeId self, const config::BrokerSettings& settings,
                 const security::ClientSecurity& security, Callback<void(AnyExchange)> serve_here);

  void send(AnyExchange exchange);

  /// What the quorum's member has found. Without an address, this node leads.
  void on_leader(const std::optional<Address>& address);
  void on_commit(Offset end);

private:
  /// A controller answers a connection's requests one at a time, so each kind has its own.
  enum Line : uint8_t { membership, partitions, admin, line_count };

  struct Errand {
    Line line;
    int64_t deadline_ms = 0;
    Task transmit;
    Callback<void(const Error&)> give_up;
    bool is_sent = false;
    std::string last_failure = "no controller is active";
  };
  /// An answer that waits for the image to show what it says.
  struct Held {
    /// Unset until the controller has told how far its log is committed.
    Offset until;
    int64_t deadline_ms = 0;
    Task release;
  };

  template <class Request> void take(Exchange<Request> exchange);
  template <class Request>
  void transmit(uint64_t id, const std::shared_ptr<Exchange<Request>>& exchange);
  /// Whether an answer is the errand's last word. With a `cause` it is to be sent again.
  bool conclude(uint64_t id, std::optional<std::string> cause);
  void hold(Task release);
  rpc::BrokerConnection& connection(Line line);
  void transmit_waiting();
  void release_due();
  void tick();

  net::EventLoop& loop_;
  std::array<rpc::ConnectionSettings, line_count> settings_;
  const Callback<void(AnyExchange)> serve_here_;
  bool leads_ = false;
  std::optional<Address> leader_;
  std::array<std::optional<rpc::BrokerConnection>, line_count> connections_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Errand> errands_;
  std::map<uint64_t, Held> held_;
  Offset observed_end_{0};
  net::Timer timer_;
};

} // namespace beck::controller
