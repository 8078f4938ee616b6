#pragma once

#include "broker/lifecycle/led_epochs.h"
#include "protocol/api/broker_heartbeat.h"

#include <set>

namespace beck::broker {

/// This broker's replicas of the partitions that have no leader and other replicas too. The
/// controller compares their logs when none is known to be complete (KIP-966). For one thread.
class LeaderlessReplicas {
public:
  using LogEnds = std::vector<protocol::BrokerHeartbeatRequest::LogEnd>;

  explicit LeaderlessReplicas(const LedEpochs& led_epochs) : led_epochs_(led_epochs) {}

  /// Of those that are loaded in the view. It looks only at the topics that have changed since the
  /// last call, and at those that had such a partition then.
  LogEnds log_ends(const replica::ClusterView& view);

private:
  const LedEpochs& led_epochs_;
  std::shared_ptr<const metadata::ClusterImage> image_ = std::make_shared<metadata::ClusterImage>();
  std::set<std::string> topics_;
};

} // namespace beck::broker
