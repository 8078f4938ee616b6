#include "replica/isr_tracker.h"

#include <algorithm>

namespace beck::replica {
namespace {

using Follower = IsrTracker::Follower;

/// After a refusal, the time for the image to show why.
constexpr int64_t refusal_pause_ms = 100;
/// A follower outside the in-sync set that has not fetched for this long is not waited for.
constexpr int64_t max_joiner_silence_ms = 1000;

using metadata::has;

NodeId id_of(const Follower& follower) {
  return follower.last_fetch.id;
}

bool keeps_up(const Follower& follower, const IsrTracker::LeaderPosition& leader) {
  return follower.end_offset == leader.end_offset ||
         (follower.caught_up_ms && leader.now_ms - *follower.caught_up_ms <= leader.max_lag_ms);
}

} // namespace

IsrTracker::IsrTracker(const metadata::PartitionState& state, Offset epoch_start, int64_t now_ms)
    : self_(state.leader), epoch_(state.leader_epoch), epoch_start_(epoch_start) {
  update(state, now_ms);
}

void IsrTracker::update(const metadata::PartitionState& state, int64_t now_ms) {
  std::erase_if(followers_, [&](const auto& each) { return !has(state.replicas, id_of(each)); });
  for (const NodeId id : state.replicas) {
    if (id != self_ && !has_follower(id)) {
      followers_.push_back(
          {.last_fetch = {id},
           .caught_up_ms = has(state.in_sync, id) ? std::optional(now_ms) : std::nullopt});
    }
  }
  if (state.partition_epoch > partition_epoch_) {
    accept(state.in_sync, state.partition_epoch);
  }
}

bool IsrTracker::has_follower(NodeId id) const {
  return std::ranges::find(followers_, id, id_of) != followers_.end();
}

bool IsrTracker::is_in_sync(NodeId id) const {
  return has(in_sync_, id);
}

bool IsrTracker::is_proposed(NodeId id) const {
  return pending_ &&
         std::ranges::count(pending_->in_sync, id, &std::pair<NodeId, BrokerEpoch>::first) > 0;
}

int64_t IsrTracker::needed_in_sync(int64_t configured) const {
  return std::min<int64_t>(configured, std::ssize(followers_) + 1);
}

void IsrTracker::note_fetch(const FollowerFetch& fetch, Offset offset,
                            const LeaderPosition& leader) {
  Follower& follower = *std::ranges::find(followers_, fetch.id, id_of);
  if (offset >= leader.end_offset) {
    follower.caught_up_ms = leader.now_ms;
  } else if (follower.leader_end_at_fetch.is_set() && offset >= follower.leader_end_at_fetch) {
    // On a busy partition nobody ever reaches the end itself.
    follower.caught_up_ms = follower.fetched_ms;
  }
  follower.last_fetch = fetch;
  follower.end_offset = offset;
  follower.fetched_ms = leader.now_ms;
  follower.leader_end_at_fetch = leader.end_offset;
}

Offset IsrTracker::replicated_end(const LeaderPosition& leader) const {
  Offset end = leader.end_offset;
  for (const Follower& follower : followers_) {
    // One that is close behind could never reach a high watermark that did not wait for it.
    const bool is_joining = follower.last_fetch.is_eligible && keeps_up(follower, leader) &&
                            leader.now_ms - follower.fetched_ms <= max_joiner_silence_ms;
    if (is_joining || is_in_sync(id_of(follower)) || is_proposed(id_of(follower))) {
      end = std::min(end, follower.end_offset);
    }
  }
  return end;
}

std::vector<NodeId> IsrTracker::followers_holding(Offset offset) const {
  std::vector<Follower> sorted = followers_;
  std::ranges::stable_sort(sorted, std::greater(), &Follower::end_offset);
  std::vector<NodeId> holding;
  for (const Follower& follower : sorted) {
    if (is_in_sync(id_of(follower)) && follower.last_fetch.start_offset <= offset &&
        offset <= follower.end_offset) {
      holding.push_back(id_of(follower));
    }
  }
  return holding;
}

Offset IsrTracker::low_watermark(const metadata::ClusterImage& image, Offset leader_start) const {
  Offset least = leader_start;
  for (const Follower& follower : followers_) {
    const auto broker = image.brokers.find(id_of(follower));
    if (broker != image.brokers.end() && !broker->second.fenced) {
      least = std::min(least, follower.last_fetch.start_offset);
    }
  }
  return least;
}

bool IsrTracker::is_followed_since(int64_t time_ns) const {
  return std::ranges::all_of(followers_, [&](const Follower& follower) {
    return follower.last_fetch.sent_after_ns > time_ns ||
           !(is_in_sync(id_of(follower)) || is_proposed(id_of(follower)));
  });
}

std::optional<IsrProposal> IsrTracker::propose_no_change() {
  return pending_ ? std::nullopt : std::optional(propose(in_sync_));
}

std::optional<IsrProposal> IsrTracker::propose_expansion(NodeId id, const LeaderPosition& leader) {
  if (pending_ || is_in_sync(id) || leader.now_ms < next_proposal_ms_) {
    return std::nullopt;
  }
  Follower& follower = *std::ranges::find(followers_, id, id_of);
  // Records before this epoch may have been committed under an earlier leader.
  if (!follower.last_fetch.is_eligible ||
      follower.end_offset < std::max(leader.high_watermark, epoch_start_)) {
    return std::nullopt;
  }
  follower.caught_up_ms = leader.now_ms;
  std::vector<NodeId> larger = in_sync_;
  larger.push_back(id);
  return propose(larger);
}

std::optional<IsrProposal> IsrTracker::propose_shrink(const LeaderPosition& leader) {
  if (pending_) {
    return std::nullopt;
  }
  std::vector<NodeId> smaller = in_sync_;
  for (const Follower& follower : followers_) {
    if (!keeps_up(follower, leader)) {
      std::erase(smaller, id_of(follower));
    }
  }
  return smaller == in_sync_ ? std::nullopt : std::optional(propose(smaller));
}

IsrProposal IsrTracker::propose(const std::vector<NodeId>& in_sync) {
  IsrProposal proposal{epoch_, partition_epoch_};
  for (const NodeId id : in_sync) {
    const auto follower = std::ranges::find(followers_, id, id_of);
    proposal.in_sync.emplace_back(
        id, follower != followers_.end() ? follower->last_fetch.broker_epoch : BrokerEpoch());
  }
  pending_ = proposal;
  return proposal;
}

void IsrTracker::accept(std::vector<NodeId> in_sync, int32_t partition_epoch) {
  for (Follower& follower : followers_) {
    // The controller may have fenced it. Its next fetch will tell.
    follower.last_fetch.is_eligible &= has(in_sync, id_of(follower));
  }
  in_sync_ = std::move(in_sync);
  partition_epoch_ = partition_epoch;
  pending_.reset();
}

void IsrTracker::withdraw(int64_t now_ms) {
  pending_.reset();
  next_proposal_ms_ = now_ms + refusal_pause_ms;
}

} // namespace beck::replica
