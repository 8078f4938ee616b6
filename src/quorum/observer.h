#pragma once

#include "base/throttle.h"
#include "client/broker_connection.h"
#include "protocol/api/fetch.h"
#include "protocol/api/fetch_snapshot.h"
#include "quorum/observed_log.h"

namespace beck::quorum {

/// Follows a quorum's leader without a vote (KIP-595): finds it, fetches its log and snapshots, and
/// finds the next one. It belongs to a loop that may wait for the disk.
class Observer {
public:
  struct Options {
    std::string cluster_id;
    NodeId node_id;
    Uuid directory_id;
    /// The controllers' listener.
    std::string listener_name;
    /// Where to ask first; not empty.
    std::vector<Address> bootstrap;
    std::map<NodeId, Address> voters;
    int32_t request_timeout_ms = 0;
    /// Each time that it turns to another leader.
    Callback<void(const Address&)> on_leader;
    /// Nothing more will be applied.
    Callback<void(const Error&)> on_failure;
  };

  Observer(net::EventLoop& loop, Options options, ObservedLog& log);

private:
  void fetch();
  Status on_fetched(const protocol::FetchResponse& response);
  void fetch_snapshot(storage::EpochOffset snapshot);
  Status on_snapshot_part(storage::EpochOffset snapshot,
                          const protocol::FetchSnapshotResponse& response);
  /// Sends the request, and goes on from its answer with `handle`, which returns a Status.
  template <class Request> void ask(Request request, auto handle);
  void note_voters();
  /// Goes on at `address` or, without one, at the next controller.
  void turn_to(std::optional<Address> address, std::string_view cause);

  net::EventLoop& loop_;
  Options options_;
  ObservedLog& log_;
  client::ClientSettings settings_;
  std::optional<client::BrokerConnection> connection_;
  std::optional<Address> leader_;
  LeaderEpoch epoch_{0};
  size_t next_candidate_ = 0;
  Bytes partial_snapshot_;
  client::Backoff backoff_;
  int64_t last_heard_ms_ = steady_clock_ms();
  Throttle warnings_;
  net::Timer timer_;
};

} // namespace beck::quorum
