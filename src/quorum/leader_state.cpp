#include "quorum/leader_state.h"

#include <algorithm>

namespace beck::quorum {

void LeaderState::note_contact(const ReplicaKey& replica, int64_t now_ms) {
  constexpr int64_t memory_ms = 300'000;
  if (!replica.id.is_set() || replica == leader_) {
    return;
  }
  std::erase_if(followers_,
                [&](const auto& entry) { return entry.second.heard_ms < now_ms - memory_ms; });
  followers_[replica].heard_ms = now_ms;
}

void LeaderState::note_fetch(const ReplicaKey& replica, Offset end, Offset leader_end,
                             int64_t now_ms) {
  const auto found = followers_.find(replica);
  if (found == followers_.end()) {
    return;
  }
  ReplicaState& follower = found->second;
  if (end >= leader_end) {
    follower.caught_up_ms = now_ms;
  } else if (follower.fetched_ms && end >= follower.leader_end_at_fetch) {
    follower.caught_up_ms = follower.fetched_ms;
  }
  follower.end = end;
  follower.fetched_ms = now_ms;
  follower.leader_end_at_fetch = leader_end;
}

LeaderState::ReplicaState LeaderState::of(const ReplicaKey& replica) const {
  ReplicaState latest;
  for (auto each = followers_.lower_bound({replica.id, Uuid()});
       each != followers_.end() && each->first.id == replica.id; ++each) {
    if (replica.covers(each->first) && each->second.heard_ms > latest.heard_ms) {
      latest = each->second;
    }
  }
  return latest;
}

template <class T>
T LeaderState::of_majority(const Voters& voters, T own, const auto& value_of) const {
  std::vector<T> values;
  values.reserve(voters.voters.size());
  for (const Voter& voter : voters.voters) {
    values.push_back(key_of(voter).covers(leader_) ? own : value_of(of(key_of(voter))));
  }
  std::ranges::sort(values, std::greater());
  return values[majority_of(voters) - 1];
}

Offset LeaderState::replicated_end(const Voters& voters, Offset leader_end) const {
  return of_majority(voters, leader_end, [](const ReplicaState& follower) { return follower.end; });
}

int64_t LeaderState::majority_heard_ms(const Voters& voters, int64_t now_ms) const {
  return of_majority(voters, now_ms, [this](const ReplicaState& follower) {
    return follower.heard_ms.value_or(elected_ms_);
  });
}

std::vector<ReplicaKey> LeaderState::successors(const Voters& voters) const {
  std::vector<ReplicaKey> others;
  for (const Voter& voter : voters.voters) {
    if (!key_of(voter).covers(leader_)) {
      others.push_back(key_of(voter));
    }
  }
  std::ranges::stable_sort(others, std::greater(), [this](const ReplicaKey& replica) {
    const ReplicaState follower = of(replica);
    return std::pair(follower.end, follower.heard_ms);
  });
  return others;
}

} // namespace beck::quorum
