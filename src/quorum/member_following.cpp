#include "base/logging.h"
#include "quorum/member.h"
#include "quorum/messages.h"

#include <algorithm>

// Finding the leader, and copying its log and its snapshots.

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr int64_t max_wait_ms = 500;
constexpr int64_t max_snapshot_bytes = 2048 * mebibyte;
/// An election takes less than this, and is no cause for a warning.
constexpr int64_t quiet_outage_ms = 3000;
constexpr int64_t warning_interval_ms = 10'000;

Error refusal(const Address& asked, ErrorCode code) {
  const std::string who = asked.to_string();
  switch (code) {
  case ErrorCode::fenced_leader_epoch:
  case ErrorCode::not_leader_or_follower:
    return failure(
        code, "{} is not the active controller; to elect one, a majority of the voters must run",
        who);
  case ErrorCode::unknown_leader_epoch:
    return failure(code,
                   "{} is behind this node's copy of the metadata log; if every controller is, {}",
                   who, advice_to_start_afresh);
  case ErrorCode::unknown_topic_id:
    return failure(code, "{} is a broker, not a controller", who);
  default:
    return failure(code, "{} answers {}", who, error_name(code));
  }
}

} // namespace

void Member::look_for_leader() {
  // Those that it was started with may all have been replaced since.
  std::vector<Address> candidates = options_.bootstrap;
  for (const Voter& voter : voters().voters) {
    if (const auto address = address_of(voter.voter_id)) {
      candidates.push_back(*address);
    }
  }
  if (options_.keeping != Keeping::cache) {
    std::erase(candidates, address_in(own_entry().endpoints, options_.listener_name));
  }
  if (candidates.empty() ||
      std::ranges::any_of(lines_, [](const auto& line) { return line.second.is_busy; })) {
    return;
  }
  const Address& rested = *std::ranges::min_element(
      candidates, {}, [this](const Address& address) { return lines_[address].free_at_ms; });
  if (is_free(rested)) {
    fetch_from(rested);
  }
}

void Member::fetch_from(const Address& address) {
  // A voter that now runs as a mere broker syncs nothing, so its fetches must not count.
  const bool was_voter = options_.keeping == Keeping::cache && is_voter(voters(), options_.self);
  const FetchRequest::Partition wanted{.current_leader_epoch = state_.epoch,
                                       .fetch_offset = log_.end().offset,
                                       .last_fetched_epoch = log_.end().epoch,
                                       .replica_directory_id =
                                           was_voter ? Uuid() : options_.self.directory,
                                       .high_watermark = log_.committed()};
  const int64_t wait_ms = leader_lives_ ? std::min(max_wait_ms, tuning_.fetch_timeout_ms / 4) : 0;
  ask(address,
      FetchRequest{.cluster_id = options_.cluster_id,
                   .replica_id = options_.self.id,
                   .replica_state = {options_.self.id},
                   .max_wait_ms = static_cast<int32_t>(wait_ms),
                   .max_bytes = tuning_.fetch_max_bytes,
                   .topics = {{topic_name, storage::metadata_topic_id, {wanted}}}},
      [this, address](const auto& answer) { return on_fetched(address, answer); });
}

Status Member::on_fetched(const Address& asked, const Result<FetchResponse>& answer) {
  if (answer && answer->error_code == ErrorCode::inconsistent_cluster_id) {
    const Error stranger = failure(
        answer->error_code,
        "the controller at {} is not of the cluster {}, for which this node's directories are "
        "formatted",
        asked.to_string(), options_.cluster_id);
    // A voter cannot tell which of the two is wrong, and the others may need it.
    if (options_.keeping == Keeping::cache) {
      return stranger;
    }
    note_trouble(stranger);
    return {};
  }
  const auto* entry = answer ? entry_in(answer->responses) : nullptr;
  if (entry == nullptr) {
    note_trouble(answer ? refusal(asked, answer->error_code) : answer.error());
    return {};
  }
  const auto [leader, epoch] = entry->current_leader;
  if (entry->error_code != ErrorCode::none) {
    note_trouble(refusal(asked, entry->error_code));
    return learn(epoch, leader, address_told(*answer, leader));
  }
  if (epoch != state_.epoch) {
    return {};
  }
  if (role_ != Role::follower) {
    BECK_TRY(store({epoch, leader, state_.vote}));
    follow(asked);
  }
  const Status copied = copy(*entry);
  note_leader_lives(asked);
  return copied ? copied : copied.error().within("cannot follow the metadata log");
}

Status Member::copy(const FetchResponse::PartitionData& answer) {
  if (answer.snapshot_id.end_offset.is_set()) {
    partial_snapshot_ = PartialSnapshot{{answer.snapshot_id.epoch, answer.snapshot_id.end_offset}};
    return {};
  }
  if (answer.diverging_epoch.end_offset.is_set()) {
    return log_.truncate({answer.diverging_epoch.epoch, answer.diverging_epoch.end_offset});
  }
  BECK_TRY(log_.append_copies(answer.records.view, state_.epoch));
  return log_.commit(answer.high_watermark);
}

void Member::fetch_snapshot(const Address& leader, const PartialSnapshot& snapshot) {
  const FetchSnapshotRequest::PartitionSnapshot wanted{0,
                                                       state_.epoch,
                                                       {snapshot.id.offset, snapshot.id.epoch},
                                                       std::ssize(snapshot.contents),
                                                       options_.self.directory};
  ask(leader,
      FetchSnapshotRequest{options_.cluster_id,
                           options_.self.id,
                           tuning_.snapshot_max_bytes,
                           {{topic_name, {wanted}}}},
      [this, leader](const auto& answer) { return on_snapshot_part(leader, answer); });
}

Status Member::on_snapshot_part(const Address& asked, const Result<FetchSnapshotResponse>& answer) {
  if (!answer) {
    note_trouble(answer.error());
    return {};
  }
  const auto* part = entry_in(answer->topics);
  if (part == nullptr || !partial_snapshot_ || part->error_code != ErrorCode::none ||
      part->position != std::ssize(partial_snapshot_->contents) ||
      part->unaligned_records.view.empty()) {
    // The next fetch tells who leads now, and which snapshot that has.
    partial_snapshot_.reset();
    return {};
  }
  if (part->size > max_snapshot_bytes) {
    return failure("the leader's snapshot has {} bytes, and beck reads up to {}", part->size,
                   max_snapshot_bytes);
  }
  partial_snapshot_->contents += part->unaligned_records.view;
  if (std::ssize(partial_snapshot_->contents) >= part->size) {
    BECK_TRY(log_.install(partial_snapshot_->id, partial_snapshot_->contents));
    partial_snapshot_.reset();
  }
  note_leader_lives(asked);
  return {};
}

void Member::note_leader_lives(const Address& leader) {
  const int64_t now_ms = world_.steady_ms();
  if (std::exchange(reported_leader_, leader) != leader) {
    log_info("the active controller is at {}", leader.to_string());
  } else if (now_ms - last_heard_ms_ > quiet_outage_ms) {
    log_info("the controller at {} answers again", leader.to_string());
  }
  last_heard_ms_ = now_ms;
  leader_lives_ = true;
  deadline_ms_ = now_ms + tuning_.fetch_timeout_ms;
  lines_[leader] = {};
}

void Member::note_trouble(const Error& trouble) {
  const int64_t now_ms = world_.steady_ms();
  const bool is_stranger = trouble.code == ErrorCode::inconsistent_cluster_id;
  if ((is_stranger || now_ms - last_heard_ms_ > quiet_outage_ms) && now_ms >= next_warning_ms_) {
    next_warning_ms_ = now_ms + warning_interval_ms;
    log_warning("cannot follow the controllers: {}", trouble.message);
  }
  // A leader that has died is seen to at once. If it has not, the others refuse the pre-vote.
  if (role_ == Role::follower && (std::exchange(leader_lives_, false) || !may_stand())) {
    deadline_ms_ = std::min(deadline_ms_, may_stand() ? turn_to_stand_ms() : now_ms);
  }
}

} // namespace beck::quorum
