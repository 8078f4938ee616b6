#pragma once

#include "quorum/peers.h"

namespace beck::quorum {

/// What Prospective and Candidate have in common: asking each voter for a pre-vote or a vote until
/// a deadline, and counting the answers. The member's own vote counts while it is a voter.
class VoteCollector {
public:
  int64_t deadline_ms() const { return deadline_ms_; }
  /// Asks the voters that have yet to answer.
  Step poll();
  /// What follows from the answers so far.
  virtual Step tally() = 0;

protected:
  VoteCollector(MemberState& state, Peers& peers, int64_t deadline_ms, bool is_pre_vote)
      : state_(state), peers_(peers), deadline_ms_(deadline_ms), is_pre_vote_(is_pre_vote),
        granted_{state.self().id} {}
  ~VoteCollector() = default;

  const MemberState& state() const { return state_; }
  const std::set<NodeId>& granting_voters() const { return granted_; }
  bool has_won() const;
  /// Whether too few voters are left to make a majority.
  bool has_lost() const;
  void end_now() { deadline_ms_ = state_.now_ms(); }

private:
  size_t count_voters(const std::set<NodeId>& ids) const;
  Step on_vote_response(NodeId voter, const Address& asked,
                        const Result<protocol::VoteResponse>& response);

  MemberState& state_;
  Peers& peers_;
  int64_t deadline_ms_;
  const bool is_pre_vote_;
  std::set<NodeId> granted_;
  std::set<NodeId> rejected_;
};

} // namespace beck::quorum
