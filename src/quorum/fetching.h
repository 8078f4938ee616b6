#pragma once

#include "quorum/transition.h"

// The Fetch request as Unattached and Follower send it, and what its response means to both.

namespace beck::quorum {

/// Asks for what follows this member's log.
protocol::FetchRequest next_fetch(const MemberState& state, int64_t max_wait_ms);

struct FetchOutcome {
  /// Set if the leader of this member's epoch has answered. It points into the response.
  const protocol::FetchResponse::PartitionData* from_leader = nullptr;
  /// Why the fetch failed, if it did.
  std::optional<Error> error;
  /// What to do unless `from_leader` is set.
  Transition transition;
};

/// Fails if a node that cannot vote has reached another cluster.
Result<FetchOutcome> read_fetch_response(const MemberState& state, const Address& asked,
                                         const Result<protocol::FetchResponse>& response);

} // namespace beck::quorum
