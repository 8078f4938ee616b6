#pragma once

#include "client/broker_connection.h"
#include "controller/channel.h"

#include <array>

namespace beck::controller {

/// Gets requests to the active controller of a quorum, sending each again, to whichever is active
/// by then, until it is answered or its time is up. It belongs to its loop, and a `done` must not
/// call it.
class RemoteRequests {
public:
  RemoteRequests(net::EventLoop& loop, NodeId self, const config::BrokerSettings& settings);

  void send(AnyExchange exchange);

  /// What the observer of the metadata log has found.
  void on_leader(const Address& address);
  void on_commit(Offset end);

private:
  /// A controller answers a connection's requests one at a time, so each kind has its own.
  enum Line : uint8_t { membership, partitions, admin, line_count };

  struct Errand {
    Line line;
    int64_t deadline_ms = 0;
    Callback<void(client::BrokerConnection&)> transmit;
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
  /// Whether an answer is the errand's last word. With a `cause` it is to be sent again.
  bool conclude(uint64_t id, std::optional<std::string> cause);
  void hold(Task release);
  client::BrokerConnection& connection(Line line);
  void transmit_waiting();
  void release_due();
  void tick();

  net::EventLoop& loop_;
  std::array<client::ClientSettings, line_count> settings_;
  std::optional<Address> leader_;
  std::array<std::optional<client::BrokerConnection>, line_count> connections_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Errand> errands_;
  std::map<uint64_t, Held> held_;
  Offset observed_end_{0};
  net::Timer timer_;
};

} // namespace beck::controller
