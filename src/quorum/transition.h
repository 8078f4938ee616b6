#pragma once

#include "quorum/member_state.h"

#include <set>
#include <variant>

// A role never replaces itself. It returns a Transition, which Roles carries out afterwards.

namespace beck::quorum {

struct NoTransition {};

struct ToFollower {
  Address leader;
  /// The leader's answer to a fetch, if that is how it was found, for the new follower to append.
  const protocol::FetchResponse::PartitionData* fetched = nullptr;
};

struct ToCandidate {};

struct ToLeader {
  LeaderEpoch epoch;
  std::set<NodeId> granting_voters;
};

struct ToResigned {};

/// A LeaderAndEpoch leads to Follower or Unattached if it is news, and otherwise changes nothing.
using Transition =
    std::variant<NoTransition, LeaderAndEpoch, ToFollower, ToCandidate, ToLeader, ToResigned>;

/// What a role makes of an event. A failure ends the member.
using Step = Result<Transition>;

inline Step stay() {
  return Transition();
}

inline Step move_to(Transition transition) {
  return transition;
}

} // namespace beck::quorum
