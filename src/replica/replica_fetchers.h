#pragma once

#include "base/executor.h"
#include "base/rate_limit.h"
#include "replica/cluster_view.h"
#include "security/client_security.h"

namespace beck::replica {

/// Has each partition that this broker follows fetched from its leader, with
/// num.replica.fetchers threads for each leader. One thread at a time may call it.
class ReplicaFetchers {
public:
  ReplicaFetchers(NodeId self, Executor& disk, security::ClientSecurity security);
  ~ReplicaFetchers();

  /// `broker_epoch` is this run's own, whatever the view says (KIP-903).
  void follow(const ClusterView& view, BrokerEpoch broker_epoch);
  /// Ends the threads, for good. The object must outlive the disk workers.
  void stop();

private:
  struct FetcherThread;

  const NodeId self_;
  Executor& disk_;
  const security::ClientSecurity security_;
  RateLimit rate_;
  /// By leader and number.
  std::map<std::pair<NodeId, size_t>, std::unique_ptr<FetcherThread>> threads_;
};

} // namespace beck::replica
