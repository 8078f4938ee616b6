#pragma once

#include "quorum/member_state.h"

namespace beck::quorum {

class Roles;

/// Answers the requests of elections in whatever role the member has: Vote, for a vote or a
/// pre-vote, and BeginQuorumEpoch and EndQuorumEpoch. A vote is fsynced before it is granted. This
/// belongs to the member's thread.
class ElectionHandlers {
public:
  ElectionHandlers(MemberState& state, Roles& roles) : state_(state), roles_(roles) {}

  void serve(RaftRequest<protocol::VoteRequest> call);
  void serve(RaftRequest<protocol::BeginQuorumEpochRequest> call);
  void serve(RaftRequest<protocol::EndQuorumEpochRequest> call);

  /// Whether a node has taken this only voter for one of another quorum, with the same cluster id.
  bool has_rival() const { return has_rival_; }

private:
  bool has_other_voters(NodeId sender, const ReplicaKey& addressee);
  Result<bool> grant_vote(const protocol::VoteRequest::PartitionData& candidacy);
  template <class Request>
  Result<typename Request::Response> handle_epoch_notice(const RaftRequest<Request>& call);

  MemberState& state_;
  Roles& roles_;
  bool has_rival_ = false;
  int64_t next_warning_ms_ = 0;
};

} // namespace beck::quorum
