#pragma once

#include "quorum/voters.h"

#include <map>

namespace beck::quorum {

/// What the leader of one epoch knows of those who fetch from it. Times are steady ones.
class LeaderState {
public:
  struct ReplicaState {
    /// Up to here it has the leader's log, synced if it is a controller.
    Offset end;
    std::optional<int64_t> heard_ms;
    std::optional<int64_t> fetched_ms;
    std::optional<int64_t> caught_up_ms;
    Offset leader_end_at_fetch;
  };

  LeaderState(const ReplicaKey& leader, int64_t now_ms) : leader_(leader), elected_ms_(now_ms) {}

  void note_contact(const ReplicaKey& replica, int64_t now_ms);
  void note_fetch(const ReplicaKey& replica, Offset end, Offset leader_end, int64_t now_ms);

  /// One that has not been heard from has nothing set.
  ReplicaState of(const ReplicaKey& replica) const;
  /// All but the leader, in no order.
  const std::map<ReplicaKey, ReplicaState>& followers() const { return followers_; }

  /// How far a majority has the log. The leader counts only while it is a voter.
  Offset replicated_end(const Voters& voters, Offset leader_end) const;
  /// When the leader last knew that a majority follows it.
  int64_t majority_heard_ms(const Voters& voters, int64_t now_ms) const;
  /// The other voters, those with the most of the log first.
  std::vector<ReplicaKey> successors(const Voters& voters) const;

private:
  /// The greatest value that a majority reaches, where the leader has `own`.
  template <class T> T of_majority(const Voters& voters, T own, const auto& value_of) const;

  ReplicaKey leader_;
  int64_t elected_ms_;
  std::map<ReplicaKey, ReplicaState> followers_;
};

} // namespace beck::quorum
