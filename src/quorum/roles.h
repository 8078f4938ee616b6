#pragma once

#include "quorum/candidate.h"
#include "quorum/follower.h"
#include "quorum/leader.h"
#include "quorum/prospective.h"
#include "quorum/resigned.h"
#include "quorum/unattached.h"

namespace beck::quorum {

/// The one role that a member has, and every transition between the roles:
///
///     Unattached -> Prospective -> Candidate -> Leader -> Resigned -> Unattached
///
/// Any role becomes Follower or Unattached on hearing of a later epoch. A transition that changes
/// the epoch, the vote or the leader stores that before the new role sends anything. It destroys
/// the old role, and abandons that role's requests. This belongs to the member's thread.
class Roles {
public:
  Roles(MemberState& state, World& world);
  Roles(const Roles&) = delete;

  /// Takes the first role.
  void start();
  /// Does what is due, in as many roles as that leads through.
  void poll();

  /// Null unless the member has that role. The pointer lasts until the next transition.
  template <class Role> Role* as() { return std::get_if<Role>(&role_); }
  /// Whether the member follows a leader that has answered its last fetch.
  bool has_live_leader() const;

  /// Acts on what a peer has said of the epoch and its leader, if that is news.
  Status learn(const LeaderAndEpoch& told);
  /// Stores a vote for `candidate` in this epoch, and waits for the election to end.
  Status vote_for(const ReplicaKey& candidate);
  /// Becomes Unattached, with no later a deadline than before.
  void become_unattached();
  /// For the leader.
  void resign();

private:
  template <class Role, class... Arguments> Role& enter(Arguments... arguments);
  int64_t deadline_ms() const;
  Status on_deadline();
  Status apply(const Step& step);
  Status become_prospective();
  Status become_candidate();
  Status become_leader(const ToLeader& election);
  Follower& become_follower(Address leader);

  MemberState& state_;
  Peers peers_;
  std::variant<Unattached, Prospective, Candidate, Leader, Follower, Resigned> role_;
};

} // namespace beck::quorum
