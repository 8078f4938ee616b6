#include "quorum/vote_collector.h"

#include "quorum/messages.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

size_t VoteCollector::count_voters(const std::set<NodeId>& ids) const {
  const ReplicaKey& self = state_.self();
  return static_cast<size_t>(std::ranges::count_if(state_.voters().voters, [&](const Voter& voter) {
    return ids.contains(voter.voter_id) &&
           (voter.voter_id != self.id || key_of(voter).covers(self));
  }));
}

bool VoteCollector::has_won() const {
  return count_voters(granted_) >= majority_of(state_.voters());
}

bool VoteCollector::has_lost() const {
  return state_.voters().voters.size() - count_voters(rejected_) < majority_of(state_.voters());
}

Step VoteCollector::poll() {
  for (const Voter& voter : state_.voters().voters) {
    const NodeId id = voter.voter_id;
    const auto address = state_.address_of(id);
    // One that has rejected a pre-vote may since have found the leader gone.
    const bool has_answered = granted_.contains(id) || (!is_pre_vote_ && rejected_.contains(id));
    if (!address || has_answered || !peers_.is_ready(*address)) {
      continue;
    }
    const VoteRequest::PartitionData entry{.replica_epoch = state_.epoch(),
                                           .replica_id = state_.self().id,
                                           .replica_directory_id = state_.self().directory,
                                           .voter_directory_id = voter.voter_directory_id,
                                           .last_offset_epoch = state_.log().end().epoch,
                                           .last_offset = state_.log().end().offset,
                                           .pre_vote = is_pre_vote_};
    peers_.send(*address, VoteRequest{state_.options().cluster_id, id, {{topic_name, {entry}}}},
                [this, id, asked = *address](const auto& response) {
                  return on_vote_response(id, asked, response);
                });
  }
  return stay();
}

Step VoteCollector::on_vote_response(NodeId voter, const Address& asked,
                                     const Result<VoteResponse>& response) {
  if (response.code() == ErrorCode::unsupported_version && is_pre_vote_) {
    granted_.insert(voter); // Before Kafka 4.0 there are no pre-votes.
    return tally();
  }
  const auto* entry = response ? entry_in(response->topics) : nullptr;
  if (entry == nullptr) {
    peers_.warn_of(response ? failure(response->error_code, "{} answers {}", asked.to_string(),
                                      error_name(response->error_code))
                            : response.error());
    return stay();
  }
  const LeaderAndEpoch told{entry->leader_epoch, entry->leader_id,
                            address_told(*response, entry->leader_id)};
  if (state_.is_news(told, !state_.leader_id().is_set())) {
    return move_to(told);
  }
  if (entry->leader_epoch != state_.epoch()) {
    return stay();
  }
  if (entry->error_code == ErrorCode::none && entry->vote_granted) {
    granted_.insert(voter);
    rejected_.erase(voter);
  } else if (voter == state_.leader_id() && entry->error_code == ErrorCode::none) {
    return move_to(ToFollower{asked});
  } else {
    rejected_.insert(voter);
  }
  return tally();
}

} // namespace beck::quorum
