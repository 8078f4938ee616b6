#pragma once

#include "quorum/peers.h"

namespace beck::quorum {

/// The role of a leader that has given its epoch up. It writes nothing, and sends EndQuorumEpoch to
/// each other voter, so that they need not wait for a timeout. At its deadline it becomes
/// Unattached in the next epoch.
class Resigned {
public:
  /// `successors` are the other voters, in the order in which they should stand.
  Resigned(MemberState& state, Peers& peers, int64_t deadline_ms,
           std::vector<ReplicaKey> successors);

  int64_t deadline_ms() const { return deadline_ms_; }
  /// A member that is leaving tries each voter only once.
  bool has_notified_all() const { return unnotified_.empty(); }
  Step poll();

private:
  MemberState& state_;
  Peers& peers_;
  const int64_t deadline_ms_;
  const std::vector<ReplicaKey> successors_;
  std::set<NodeId> unnotified_;
};

} // namespace beck::quorum
