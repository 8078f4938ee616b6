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
                 const security::ClientSecurity& security,
                 Callback<void(AnyControllerRequest)> serve_here);

  void send(AnyControllerRequest call);

  /// What the quorum's member has found. Without an address, this node leads.
  void on_leader(const std::optional<Address>& address);
  void on_commit(Offset end);

private:
  /// A controller answers a connection's requests one at a time, so each kind has its own.
  enum ConnectionKind : uint8_t { heartbeats, partitions, admin, kind_count };

  struct PendingRequest {
    ConnectionKind kind;
    int64_t deadline_ms = 0;
    Task transmit;
    Callback<void(const Error&)> fail;
    bool is_sent = false;
    std::string last_failure = "no controller is active";
  };
  /// An answer that waits for the image to show what it says.
  struct DelayedResponse {
    /// Unset until the controller has told how far its log is committed.
    Offset until;
    int64_t deadline_ms = 0;
    Task release;
  };

  template <class Request> void take(ControllerRequest<Request> call);
  template <class Request>
  void transmit(uint64_t id, const std::shared_ptr<ControllerRequest<Request>>& call);
  /// Whether a response ends the request. With a `cause` it is to be sent again.
  bool note_response(uint64_t id, std::optional<std::string> cause);
  void delay(Task release);
  rpc::BrokerConnection& connection(ConnectionKind kind);
  void transmit_waiting();
  void release_due();
  void tick();

  net::EventLoop& loop_;
  std::array<rpc::ConnectionSettings, kind_count> settings_;
  const Callback<void(AnyControllerRequest)> serve_here_;
  bool leads_ = false;
  std::optional<Address> leader_;
  std::array<std::optional<rpc::BrokerConnection>, kind_count> connections_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, PendingRequest> pending_;
  std::map<uint64_t, DelayedResponse> delayed_;
  Offset observed_end_{0};
  net::Timer timer_;
};

} // namespace beck::controller
