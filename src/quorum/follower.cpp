#include "quorum/follower.h"

#include "quorum/fetching.h"
#include "quorum/messages.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

Follower::Follower(MemberState& state, Peers& peers, Address leader)
    : state_(state), peers_(peers), leader_(std::move(leader)),
      deadline_ms_(state.now_ms() + state.tuning().fetch_timeout_ms), registration_(state, peers) {}

Step Follower::poll() {
  if (peers_.is_ready(leader_) &&
      !registration_.send_if_due(leader_, is_leader_alive_ && !snapshot_)) {
    snapshot_ ? fetch_snapshot(*snapshot_) : fetch();
  }
  return stay();
}

void Follower::fetch() {
  constexpr int64_t max_wait_ms = 500;
  const int64_t wait_ms =
      is_leader_alive_ ? std::min(max_wait_ms, state_.tuning().fetch_timeout_ms / 4) : 0;
  peers_.send(leader_, next_fetch(state_, wait_ms),
              [this](const auto& response) { return on_fetch_response(response); });
}

Step Follower::on_fetch_response(const Result<FetchResponse>& response) {
  BECK_ASSIGN(const FetchOutcome outcome, read_fetch_response(state_, leader_, response));
  if (outcome.error) {
    note_failure(*outcome.error);
  }
  BECK_TRY(outcome.from_leader != nullptr ? on_fetched(*outcome.from_leader) : Status());
  return outcome.transition;
}

Status Follower::on_fetched(const FetchResponse::PartitionData& fetched) {
  const Status written = write(fetched);
  note_success();
  return written ? written : written.error().within("cannot follow the metadata log");
}

Status Follower::write(const FetchResponse::PartitionData& fetched) {
  if (fetched.snapshot_id.end_offset.is_set()) {
    snapshot_ = PartialSnapshot{{fetched.snapshot_id.epoch, fetched.snapshot_id.end_offset}};
    return {};
  }
  MetadataLog& log = state_.log();
  if (fetched.diverging_epoch.end_offset.is_set()) {
    return log.truncate({fetched.diverging_epoch.epoch, fetched.diverging_epoch.end_offset});
  }
  BECK_TRY(log.append_copies(fetched.records.view, state_.epoch()));
  return log.commit(fetched.high_watermark);
}

void Follower::fetch_snapshot(const PartialSnapshot& snapshot) {
  const FetchSnapshotRequest::PartitionSnapshot wanted{
      .current_leader_epoch = state_.epoch(),
      .snapshot_id = {snapshot.id.offset, snapshot.id.epoch},
      .position = std::ssize(snapshot.contents),
      .replica_directory_id = state_.self().directory};
  peers_.send(leader_,
              FetchSnapshotRequest{.cluster_id = state_.options().cluster_id,
                                   .replica_id = state_.self().id,
                                   .max_bytes = state_.tuning().snapshot_max_bytes,
                                   .topics = {{topic_name, {wanted}}}},
              [this](const auto& response) { return on_snapshot_response(response); });
}

Step Follower::on_snapshot_response(const Result<FetchSnapshotResponse>& response) {
  constexpr int64_t max_snapshot_bytes = 2048 * mebibyte;
  if (!response) {
    note_failure(response.error());
    return stay();
  }
  const auto* part = entry_in(response->topics);
  if (part == nullptr || !snapshot_ || part->error_code != ErrorCode::none ||
      part->position != std::ssize(snapshot_->contents) || part->unaligned_records.view.empty()) {
    // The next fetch tells who leads now, and which snapshot that has.
    snapshot_.reset();
    return stay();
  }
  if (part->size > max_snapshot_bytes) {
    return failure("the leader's snapshot has {} bytes, and beck reads up to {}", part->size,
                   max_snapshot_bytes);
  }
  snapshot_->contents += part->unaligned_records.view;
  if (std::ssize(snapshot_->contents) >= part->size) {
    BECK_TRY(state_.log().install(snapshot_->id, snapshot_->contents));
    snapshot_.reset();
  }
  note_success();
  return stay();
}

void Follower::on_end_quorum_epoch(const EndQuorumEpochRequest::PartitionData& notice) {
  constexpr int64_t successor_spacing_ms = 100;
  std::vector<NodeId> successors = notice.preferred_successors;
  for (const auto& candidate : notice.preferred_candidates) {
    successors.push_back(candidate.candidate_id);
  }
  const int64_t rank = std::ranges::find(successors, state_.self().id) - successors.begin();
  is_leader_alive_ = false;
  deadline_ms_ = state_.now_ms() +
                 std::min(rank * successor_spacing_ms, state_.tuning().election_backoff_max_ms);
}

void Follower::note_success() {
  peers_.note_leader_answered(leader_);
  peers_.note_success(leader_);
  is_leader_alive_ = true;
  deadline_ms_ = state_.now_ms() + state_.tuning().fetch_timeout_ms;
}

void Follower::note_failure(const Error& error) {
  peers_.warn_of(error);
  // A leader that has died is replaced at once. If it has not, the others reject the pre-vote.
  if (std::exchange(is_leader_alive_, false) || !state_.may_stand()) {
    deadline_ms_ = std::min(deadline_ms_,
                            state_.may_stand() ? state_.staggered_deadline_ms() : state_.now_ms());
  }
}

} // namespace beck::quorum
