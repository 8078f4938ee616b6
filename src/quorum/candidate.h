#pragma once

#include "quorum/vote_collector.h"

namespace beck::quorum {

/// The role of a voter that has raised the epoch, has durably voted for itself, and asks for the
/// others' votes. With a majority it becomes the Leader, and at its deadline Prospective again.
class Candidate final : public VoteCollector {
public:
  Candidate(MemberState& state, Peers& peers, int64_t deadline_ms)
      : VoteCollector(state, peers, deadline_ms, false) {}

  Step tally() override {
    return has_won() ? move_to(ToLeader{state().epoch(), granting_voters()}) : stay();
  }
};

} // namespace beck::quorum
