#pragma once

#include "protocol/api/describe_quorum.h"
#include "quorum/voter_changes.h"

namespace beck::quorum {

/// The role of the voter that has won an epoch. It replicates the log, changes the voters, and
/// sends BeginQuorumEpoch to the voters that do not fetch. It becomes Resigned when a majority no
/// longer fetches (check quorum), or when its own removal from the voters is committed.
class Leader {
public:
  Leader(MemberState& state, Peers& peers)
      : state_(state), peers_(peers), replication_(state),
        voter_changes_(state, peers, replication_) {}
  Leader(const Leader&) = delete;

  /// Writes the epoch's first batch, which has the LeaderChangeMessage.
  Status begin_epoch(const std::set<NodeId>& granting_voters);
  /// Fails all that waits for this leader, naming the next one if that is known.
  void end_epoch();

  /// A leader has no deadline.
  static int64_t deadline_ms() { return INT64_MAX; }
  Step poll();

  Replication& replication() { return replication_; }
  VoterChanges& voter_changes() { return voter_changes_; }
  protocol::DescribeQuorumResponse describe() const;

private:
  /// False if this leader may have been replaced without hearing of it.
  bool check_quorum();
  void send_begin_quorum_epoch();

  MemberState& state_;
  Peers& peers_;
  Replication replication_;
  VoterChanges voter_changes_;
};

} // namespace beck::quorum
