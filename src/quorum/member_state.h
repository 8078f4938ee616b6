#pragma once

#include "quorum/member_options.h"
#include "quorum/quorum_state.h"

namespace beck::quorum {

/// What a peer says of the quorum: an epoch and, if the peer knows them, its leader and address.
struct LeaderAndEpoch {
  LeaderEpoch epoch;
  NodeId leader;
  std::optional<Address> address;
};

/// What a member has in every role, which the Raft paper calls the state on all servers: the log,
/// the epoch with its vote and its leader, and the voters. It knows nothing of roles, and sends
/// nothing. It belongs to the member's thread.
class MemberState {
public:
  MemberState(MemberOptions options, storage::DataDirectory& directory, StateMachine& state_machine,
              World& world);

  /// Reads the files. The only voter applies all of its log, and any other its latest snapshot.
  Status open();

  const MemberOptions& options() const { return options_; }
  const QuorumConfig& tuning() const { return options_.tuning; }
  const ReplicaKey& self() const { return options_.self; }
  MetadataLog& log() { return log_; }
  const MetadataLog& log() const { return log_; }

  // The election.

  LeaderEpoch epoch() const { return election_.epoch; }
  /// Unset if this epoch's leader is not known.
  NodeId leader_id() const { return election_.leader; }
  const ReplicaKey& vote() const { return election_.vote; }
  /// A voter's new state is fsynced before this returns. After a failure the old one holds.
  Status store(const QuorumState& election);
  /// Whether `told` has a later epoch or, for a member that `seeks_leader`, this epoch's leader.
  bool is_news(const LeaderAndEpoch& told, bool seeks_leader) const;
  /// Unset if `told` names this voter, which led that epoch before a restart or on another disk.
  NodeId leader_to_follow(const LeaderAndEpoch& told) const;

  /// Where this member has reached the leader. It is forgotten when the leader changes.
  const std::optional<Address>& leader_address() const { return leader_address_; }
  void set_leader_address(std::optional<Address> address) { leader_address_ = std::move(address); }
  /// For a response to a request that came in on `listener`.
  std::optional<Address> leader_address_on(std::string_view listener) const;

  // The voters.

  const Voters& voters() const;
  /// This node as the voters' record should have it.
  Voter own_entry() const;
  std::optional<Address> address_of(NodeId voter) const;
  bool is_only_voter() const;
  /// Whether this member may stand for election.
  bool may_stand() const;
  bool is_leaving() const { return is_leaving_; }
  void mark_leaving() { is_leaving_ = true; }

  // The checks that requests have in common.

  Status check_cluster(const std::optional<std::string>& cluster_id) const;
  /// For a request that only the leader of `epoch` may answer.
  ErrorCode check_leader_epoch(LeaderEpoch epoch, bool is_leader) const;

  // Time, in milliseconds on the steady clock unless it says otherwise.

  int64_t now_ms() const { return world_.steady_ms(); }
  int64_t wall_ms() const { return world_.wall_ms(); }
  /// If that time has not come, the next poll is no later than that.
  bool is_due(int64_t at_ms);
  void begin_poll() { next_poll_ms_ = INT64_MAX; }
  int64_t next_poll_ms() const { return next_poll_ms_; }
  /// When a randomised election timeout that starts now will end.
  int64_t election_deadline_ms();
  /// When to stand if all the voters find at once that there is no leader. The lowest id is first.
  int64_t staggered_deadline_ms() const;

  /// The first failure ends the member.
  void fail_unless(const Status& outcome);
  const std::optional<Error>& fatal_error() const { return fatal_error_; }

private:
  MemberOptions options_;
  World& world_;
  MetadataLog log_;
  QuorumState election_;
  std::optional<Address> leader_address_;
  bool is_leaving_ = false;
  int64_t next_poll_ms_ = INT64_MAX;
  std::optional<Error> fatal_error_;
};

} // namespace beck::quorum
