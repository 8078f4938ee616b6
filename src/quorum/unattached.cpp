#include "quorum/unattached.h"

#include "quorum/fetching.h"

#include <algorithm>

namespace beck::quorum {

Step Unattached::poll() {
  const MemberOptions& options = state_.options();
  // Those that it was started with may all have been replaced since.
  std::vector<Address> addresses = options.bootstrap;
  for (const Voter& voter : state_.voters().voters) {
    if (const auto address = state_.address_of(voter.voter_id)) {
      addresses.push_back(*address);
    }
  }
  if (options.may_vote) {
    std::erase(addresses, address_in(state_.own_entry().endpoints, options.listener_name));
  }
  if (addresses.empty() || peers_.has_any_in_flight()) {
    return stay();
  }
  const Address& next = *std::ranges::min_element(
      addresses, {}, [this](const Address& address) { return peers_.ready_at_ms(address); });
  if (peers_.is_ready(next)) {
    peers_.send(next, next_fetch(state_, 0),
                [this, next](const auto& response) { return on_fetch_response(next, response); });
  }
  return stay();
}

Step Unattached::on_fetch_response(const Address& asked,
                                   const Result<protocol::FetchResponse>& response) {
  BECK_ASSIGN(const FetchOutcome outcome, read_fetch_response(state_, asked, response));
  if (outcome.error) {
    peers_.warn_of(*outcome.error);
  }
  if (outcome.from_leader == nullptr) {
    return outcome.transition;
  }
  const auto [leader, epoch] = outcome.from_leader->current_leader;
  BECK_TRY(state_.store({epoch, leader, state_.vote()}));
  return move_to(ToFollower{asked, outcome.from_leader});
}

} // namespace beck::quorum
