#pragma once

#include "quorum/peers.h"
#include "quorum/voter_registration.h"

namespace beck::quorum {

/// The role of a voter or an observer that fetches the log, or a snapshot, from a known leader. A
/// voter has fsynced what it fetched before its next fetch acknowledges that. Each answer of the
/// leader puts the deadline off, and at the deadline a voter becomes Prospective.
class Follower {
public:
  Follower(MemberState& state, Peers& peers, Address leader);

  int64_t deadline_ms() const { return deadline_ms_; }
  /// Whether the leader has answered the last fetch. If so, this member grants no pre-vote.
  bool is_leader_alive() const { return is_leader_alive_; }
  Step poll();

  /// Acts on the leader's answer to a fetch: appends, truncates, or begins to fetch a snapshot.
  Status on_fetched(const protocol::FetchResponse::PartitionData& fetched);
  /// The leader has resigned. The deadline comes the sooner, the earlier it has named this voter.
  void on_end_quorum_epoch(const protocol::EndQuorumEpochRequest::PartitionData& notice);

private:
  struct PartialSnapshot {
    storage::EpochOffset id;
    Bytes contents;
  };

  void fetch();
  Step on_fetch_response(const Result<protocol::FetchResponse>& response);
  Status write(const protocol::FetchResponse::PartitionData& fetched);
  void fetch_snapshot(const PartialSnapshot& snapshot);
  Step on_snapshot_response(const Result<protocol::FetchSnapshotResponse>& response);
  void note_success();
  void note_failure(const Error& error);

  MemberState& state_;
  Peers& peers_;
  const Address leader_;
  int64_t deadline_ms_;
  bool is_leader_alive_ = false;
  std::optional<PartialSnapshot> snapshot_;
  VoterRegistration registration_;
};

} // namespace beck::quorum
