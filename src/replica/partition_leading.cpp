#include "base/clock.h"
#include "base/logging.h"
#include "replica/partition.h"

#include <algorithm>

// A leader and its followers.

namespace beck::replica {

Leadership::Standing Partition::standing() const {
  return {log_->end_offset(), high_watermark_, steady_clock_ms(), background_.max_lag_ms};
}

Result<PlannedFetch> Partition::plan_fetch(const FetchPosition& position,
                                           const storage::ReadLimits& limits,
                                           const FollowerFetch& follower, bool is_news) {
  Lock lock(mutex_);
  BECK_TRY(check_leader(position.current_epoch));
  if (!leadership_->has_follower(follower.id)) {
    // A reassignment adds replicas within an epoch, and this broker may not have heard yet.
    return Error{position.current_epoch.is_set() ? ErrorCode::unknown_leader_epoch
                                                 : ErrorCode::not_leader_or_follower};
  }
  BECK_ASSIGN(PlannedFetch plan, plan_read(position, limits, Isolation::none));
  plan.is_throttled = is_throttled_as_leader_;
  plan.may_be_held_back = is_throttled_as_leader_ && !leadership_->is_in_sync(follower.id);
  plan.is_due = predates_confirmation(follower.sent_after_ns);
  if (!is_news || plan.divergence.offset.is_set()) {
    return plan;
  }
  const Leadership::Standing now = standing();
  leadership_->note_fetch(follower, position.offset, now);
  submit(leadership_->propose_joining(follower.id, now));
  advance_high_watermark();
  plan.high_watermark = high_watermark_;
  plan.last_stable_offset = readable_end(Isolation::committed);
  announce(lock);
  return plan;
}

void Partition::submit(std::optional<Proposal> proposal) {
  if (proposal && background_.reports != nullptr) {
    proposed_ns_ = steady_clock_ns();
    background_.reports->propose(shared_from_this(), *std::move(proposal));
  }
}

void Partition::confirm_leadership(LeaderEpoch epoch, Callback<void(Status)> done) {
  Lock lock(mutex_);
  if (const Status leading = check_leader(epoch); !leading) {
    lock.unlock();
    done(leading);
    return;
  }
  confirmation_ = {steady_clock_ns(), std::move(done)};
  std::ranges::for_each(replica_watchers_, &Watcher::wake);
  seek_confirmation();
  announce(lock);
}

/// The next leader is one of those in sync, and no longer fetches from this one. While those are
/// too few, it may be an eligible replica that is not in sync (KIP-966), of which only the
/// controller knows.
bool Partition::is_confirmed() const {
  return accepted_proposal_ns_ > confirmation_->asked_ns ||
         (has_enough_in_sync() && leadership_->is_followed_since(confirmation_->asked_ns));
}

void Partition::seek_confirmation() {
  if (confirmation_ && !has_enough_in_sync() && !is_confirmed()) {
    submit(leadership_->propose_no_change());
  }
}

void Partition::review_followers() {
  Lock lock(mutex_);
  if (fault_ || !leadership_) {
    return;
  }
  submit(leadership_->propose_dropping_laggards(standing()));
  seek_confirmation();
  advance_high_watermark();
  announce(lock);
}

bool Partition::settle(const Proposal& proposal, ErrorCode code, std::vector<NodeId> in_sync,
                       int32_t partition_epoch) {
  Lock lock(mutex_);
  if (is_retired_ || !leadership_ || !leadership_->awaits(proposal)) {
    return false;
  }
  switch (code) {
  case ErrorCode::none:
    if (partition_epoch != proposal.partition_epoch) {
      log_info("{} now has {} in sync", name_, fmt::join(in_sync, ", "));
    }
    accepted_proposal_ns_ = proposed_ns_;
    leadership_->accept(std::move(in_sync), partition_epoch);
    break;
  case ErrorCode::ineligible_replica:
  case ErrorCode::operation_not_attempted:
    leadership_->withdraw(steady_clock_ms());
    break;
  case ErrorCode::fenced_leader_epoch:
  case ErrorCode::invalid_request:
  case ErrorCode::invalid_update_version:
  case ErrorCode::new_leader_elected:
  case ErrorCode::unknown_topic_id:
  case ErrorCode::unknown_topic_or_partition:
    // The controller has a later state, perhaps from an earlier try of this. The image will tell.
    return false;
  default:
    return true;
  }
  if (!fault_) {
    if (code == ErrorCode::none) {
      seek_confirmation();
    }
    advance_high_watermark();
    announce(lock);
  }
  return false;
}

std::vector<NodeId> Partition::followers_holding(Offset offset) {
  const Lock lock(mutex_);
  if (!check_leader()) {
    return {};
  }
  std::vector<Leadership::Follower> followers = leadership_->followers();
  std::ranges::stable_sort(followers, std::greater(), &Leadership::Follower::end_offset);
  std::vector<NodeId> holding;
  for (const Leadership::Follower& follower : followers) {
    if (leadership_->is_in_sync(follower.last_fetch.id) &&
        follower.last_fetch.start_offset <= offset && offset <= follower.end_offset) {
      holding.push_back(follower.last_fetch.id);
    }
  }
  return holding;
}

Result<Offset> Partition::low_watermark(const metadata::ClusterImage& image) {
  const Lock lock(mutex_);
  BECK_TRY(check_leader());
  Offset least = log_->start_offset();
  for (const Leadership::Follower& follower : leadership_->followers()) {
    const auto broker = image.brokers.find(follower.last_fetch.id);
    if (broker != image.brokers.end() && !broker->second.fenced) {
      least = std::min(least, follower.last_fetch.start_offset);
    }
  }
  return least;
}

} // namespace beck::replica
