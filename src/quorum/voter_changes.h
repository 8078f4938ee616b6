#pragma once

#include "quorum/peers.h"
#include "quorum/replication.h"

namespace beck::quorum {

/// The leader's part in adding, removing and updating voters, one at a time (KIP-853), and in the
/// upgrade from static voters. A change counts from when its record is written, and is answered
/// once that is committed. This is part of Leader. The follower's part is VoterRegistration.
class VoterChanges {
public:
  VoterChanges(MemberState& state, Peers& peers, Replication& replication)
      : state_(state), peers_(peers), replication_(replication) {}

  /// Each answers its request, now or later. `changes` is null unless this member leads.
  static void serve(const MemberState& state, VoterChanges* changes,
                    RaftRequest<protocol::AddRaftVoterRequest> call);
  static void serve(const MemberState& state, VoterChanges* changes,
                    RaftRequest<protocol::RemoveRaftVoterRequest> call);
  static void serve(const MemberState& state, VoterChanges* changes,
                    RaftRequest<protocol::UpdateRaftVoterRequest> call);

  /// Takes the change that is under way a step further, or times it out.
  void poll();
  /// Answers the change that is under way, if there is one.
  void finish(const Status& outcome);

  /// From kraft.version 0 to 1, which needs an UpdateRaftVoter from every other voter.
  Status check_upgrade() const;
  Status upgrade();

private:
  struct Change {
    uint64_t number = 0;
    /// Where its record ends, once there is one.
    Offset end;
    int64_t deadline_ms = 0;
    Callback<void(const Status&)> done;
    /// The voters to be, until a majority of them has been heard from since `proposed_ms`.
    std::optional<Voters> proposed;
    int64_t proposed_ms = 0;
    bool answers_when_committed = true;
  };

  Status check_is_idle() const;
  Status check_may_add_or_remove() const;
  void begin(Callback<void(const Status&)> done, bool answers_when_committed);
  void add(const Address& address, RaftRequest<protocol::AddRaftVoterRequest> call);
  Result<Voter> check_new_voter(const protocol::AddRaftVoterRequest& request,
                                const Result<protocol::ApiVersionsResponse>& versions) const;
  Status update(const protocol::UpdateRaftVoterRequest& request);
  void propose(Voters proposed);
  void write_if_majority_is_live(Change& change);
  Status write(const Voters& voters);

  MemberState& state_;
  Peers& peers_;
  Replication& replication_;
  std::optional<Change> change_;
  uint64_t last_number_ = 0;
  /// At kraft.version 0, what the voters have said of themselves.
  Voters self_reported_;
};

} // namespace beck::quorum
