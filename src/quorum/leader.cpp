#include "quorum/leader.h"

#include "base/logging.h"
#include "quorum/messages.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

Status Leader::begin_epoch(const std::set<NodeId>& granting_voters) {
  MetadataLog& log = state_.log();
  log.begin_epoch(state_.epoch());
  log_info("this is the active controller, in epoch {}", state_.epoch());

  const Voters& voters = state_.voters();
  LeaderChangeMessage change{0, state_.self().id};
  for (const Voter& voter : voters.voters) {
    change.voters.push_back({voter.voter_id});
    if (granting_voters.contains(voter.voter_id)) {
      change.granting_voters.push_back({voter.voter_id});
    }
  }
  std::vector records{ControlRecord::of(record::ControlType::leader_change, change)};
  // The first leader copies the voters from the formatter's snapshot into the log.
  const Voter* recorded = find_voter(voters, state_.self().id);
  if (log.configuration().voters && is_voter(voters, state_.self()) &&
      (log.voters_end() == Offset(0) || !are_alike(*recorded, state_.own_entry()))) {
    const VoterConfiguration updated{log.configuration().kraft_version,
                                     with_voter(voters, state_.own_entry())};
    std::ranges::move(updated.records(), std::back_inserter(records));
  }
  return replication_.append(build_batch(records, state_.wall_ms()), WhenFull::keep_in_memory);
}

void Leader::end_epoch() {
  voter_changes_.finish(failure(ErrorCode::not_leader_or_follower, "the leader has changed"));
  replication_.fail_fetches();
}

Step Leader::poll() {
  if (!check_quorum()) {
    return move_to(ToResigned());
  }
  voter_changes_.poll();
  if (!is_voter(state_.voters(), state_.self()) &&
      state_.log().voters_end() <= replication_.high_watermark()) {
    return move_to(ToResigned());
  }
  replication_.complete_fetches();
  send_begin_quorum_epoch();
  return stay();
}

bool Leader::check_quorum() {
  // Half as long again as a follower waits, so that a slow round does not end an epoch.
  const int64_t timeout_ms = state_.tuning().fetch_timeout_ms * 3 / 2;
  if (state_.is_only_voter() ||
      !state_.is_due(replication_.progress().majority_heard_ms(state_.voters(), state_.now_ms()) +
                     timeout_ms)) {
    return true;
  }
  log_warning("a majority of the voters has not fetched for {} ms", timeout_ms);
  return false;
}

void Leader::send_begin_quorum_epoch() {
  const int64_t interval_ms = state_.tuning().fetch_timeout_ms / 2;
  for (const Voter& voter : state_.voters().voters) {
    const auto address = state_.address_of(voter.voter_id);
    const auto heard_ms = replication_.progress().of(key_of(voter)).heard_ms;
    if (!address || voter.voter_id == state_.self().id ||
        (heard_ms && !state_.is_due(*heard_ms + interval_ms)) || !peers_.is_ready(*address)) {
      continue;
    }
    const BeginQuorumEpochRequest::PartitionData notice{.voter_directory_id =
                                                            voter.voter_directory_id,
                                                        .leader_id = state_.self().id,
                                                        .leader_epoch = state_.epoch()};
    peers_.send(*address,
                BeginQuorumEpochRequest{.cluster_id = state_.options().cluster_id,
                                        .voter_id = voter.voter_id,
                                        .topics = {{topic_name, {notice}}},
                                        .leader_endpoints = state_.own_entry().endpoints},
                [this, asked = *address, interval_ms](const auto& response) {
                  if (response) {
                    peers_.note_success(asked, state_.now_ms() + interval_ms);
                  }
                  return follow_leader_in(response);
                });
  }
}

DescribeQuorumResponse Leader::describe() const {
  const LeaderState& progress = replication_.progress();
  const int64_t wall_ms = state_.wall_ms();
  const auto state_of = [&](const ReplicaKey& replica) -> DescribeQuorumResponse::ReplicaState {
    if (replica.covers(state_.self())) {
      return {replica.id, replica.directory, state_.log().end().offset, wall_ms, wall_ms};
    }
    const auto to_wall_ms = [&](std::optional<int64_t> steady_ms) {
      return steady_ms ? wall_ms - (state_.now_ms() - *steady_ms) : -1;
    };
    const LeaderState::ReplicaState follower = progress.of(replica);
    return {replica.id, replica.directory, follower.end, to_wall_ms(follower.fetched_ms),
            to_wall_ms(follower.caught_up_ms)};
  };
  DescribeQuorumResponse response;
  DescribeQuorumResponse::PartitionData quorum{.leader_id = state_.leader_id(),
                                               .leader_epoch = state_.epoch(),
                                               .high_watermark = replication_.high_watermark()};
  for (const Voter& voter : state_.voters().voters) {
    quorum.current_voters.push_back(state_of(key_of(voter)));
    response.nodes.push_back({voter.voter_id});
    for (const auto& [name, host, port] : voter.endpoints) {
      response.nodes.back().listeners.push_back({name, host, port});
    }
  }
  for (const auto& [replica, follower] : progress.followers()) {
    if (!is_voter(state_.voters(), replica) && follower.fetched_ms) {
      quorum.observers.push_back(state_of(replica));
    }
  }
  response.topics = {{topic_name, {std::move(quorum)}}};
  return response;
}

} // namespace beck::quorum
