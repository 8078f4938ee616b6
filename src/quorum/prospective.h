#pragma once

#include "quorum/vote_collector.h"

namespace beck::quorum {

/// The role of a voter that asks for pre-votes (KIP-996): whether it would be elected. It does not
/// raise the epoch, and so disturbs no leader. With a majority it becomes a Candidate. At its
/// deadline it goes back to its last leader, or else becomes Unattached.
class Prospective final : public VoteCollector {
public:
  Prospective(MemberState& state, Peers& peers, int64_t deadline_ms)
      : VoteCollector(state, peers, deadline_ms, true) {}

  Step tally() override {
    if (has_won()) {
      return state().is_only_voter() ? move_to(ToLeader{state().epoch().next(), granting_voters()})
                                     : move_to(ToCandidate());
    }
    if (has_lost()) {
      end_now();
    }
    return stay();
  }
};

} // namespace beck::quorum
