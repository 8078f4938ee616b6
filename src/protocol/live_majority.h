#pragma once

#include "base/ids.h"
#include "base/result.h"

#include <vector>

namespace beck::protocol {

/// Whether a quorum of so many `voters` has a majority without those that are `silent`.
constexpr bool has_live_majority(size_t voters, size_t silent) {
  return 2 * (voters - silent) > voters;
}

/// The refusal of a change after which the quorum would have so many `voters`, and no such
/// majority. It could then commit nothing, not even a change back. Clients do not retry the code.
inline Error no_live_majority(size_t voters, const std::vector<NodeId>& silent) {
  return failure(ErrorCode::invalid_request,
                 "that would leave no live majority: only {} of the {} voters would be running, as "
                 "the leader does not hear from node {}; first start what is down, or remove it "
                 "from the voters",
                 voters - silent.size(), voters, fmt::join(silent, " or "));
}

} // namespace beck::protocol
