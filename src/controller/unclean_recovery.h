#pragma once

#include "controller/decisions.h"

// The election for a partition of which no replica is known to be complete (KIP-966). It goes by
// the log ends that brokers report in their heartbeats.

namespace beck::controller {

/// The candidate whose log has the latest epoch, and then the greatest end; of equals the last
/// known leader, or else the first. One that has not reported comes before those that are empty.
/// Unset if there is no candidate.
NodeId most_complete(const BrokerHeartbeats& sessions, const metadata::Topic& topic, int32_t index,
                     const std::vector<NodeId>& candidates);

/// Times the recoveries under one active controller, and logs what each waits for and how it ends.
class UncleanRecoveries {
public:
  /// Looks at every partition, and gives the elections that are safe by now, a steady time.
  Records elect(const DecisionContext& situation, int64_t now_ms);
  /// Whether elect() may decide otherwise later, with nothing else changed.
  bool is_any_waiting() const { return !recoveries_.empty(); }

private:
  struct Recovery {
    int64_t began_ms = 0;
    std::string logged;
  };

  /// By topic id, partition and leader epoch.
  std::map<std::tuple<Uuid, int32_t, LeaderEpoch>, Recovery> recoveries_;
};

} // namespace beck::controller
