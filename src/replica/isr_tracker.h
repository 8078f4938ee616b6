#pragma once

#include "metadata/cluster_image.h"

namespace beck::replica {

/// What a follower says of itself in a fetch.
struct FollowerFetch {
  NodeId id;
  /// Unset from a broker too old to tell.
  BrokerEpoch broker_epoch;
  Offset start_offset;
  /// The image has it unfenced, not shutting down, and with that epoch.
  bool is_eligible = false;
  /// When its last fetch was answered, on the steady clock. It sent this one after that.
  int64_t sent_after_ns = 0;
};

/// A new ISR, for the controller to agree to by AlterPartition.
struct IsrProposal {
  LeaderEpoch leader_epoch;
  int32_t partition_epoch = 0;
  /// The leader's own epoch is left unset.
  std::vector<std::pair<NodeId, BrokerEpoch>> in_sync;

  bool operator==(const IsrProposal&) const = default;
};

/// What a leader knows of its followers in one leader epoch, and from that the ISR (the in-sync
/// replicas) and how much is replicated. It has no clock and no lock.
class IsrTracker {
public:
  struct Follower {
    FollowerFetch last_fetch;
    /// Unset until it has fetched.
    Offset end_offset;
    /// When it last had all that the leader had.
    std::optional<int64_t> caught_up_ms;
    int64_t fetched_ms = 0;
    Offset leader_end_at_fetch;
  };

  /// Where the leader's log stands.
  struct LeaderPosition {
    Offset end_offset;
    Offset high_watermark;
    int64_t now_ms = 0;
    /// replica.lag.time.max.ms.
    int64_t max_lag_ms = 0;
  };

  IsrTracker(const metadata::PartitionState& state, Offset epoch_start, int64_t now_ms);

  /// Takes in a state of the same leader epoch, unless the controller has answered with a later.
  void update(const metadata::PartitionState& state, int64_t now_ms);

  Offset epoch_start() const { return epoch_start_; }
  const std::vector<Follower>& followers() const { return followers_; }
  bool has_follower(NodeId id) const;
  /// As the controller has it.
  bool is_in_sync(NodeId id) const;
  int64_t in_sync_count() const { return std::ssize(in_sync_); }
  /// min.insync.replicas, capped at the number of replicas.
  int64_t needed_in_sync(int64_t configured) const;

  /// The follower has all before `offset`.
  void note_fetch(const FollowerFetch& fetch, Offset offset, const LeaderPosition& leader);
  /// How far every replica that is, or is about to be, in sync has got. Unset if that is unknown.
  Offset replicated_end(const LeaderPosition& leader) const;

  /// The followers in the ISR that have `offset`, the most advanced first.
  std::vector<NodeId> followers_holding(Offset offset) const;
  /// The least start of the leader's log and those of the followers that are live in `image`.
  Offset low_watermark(const metadata::ClusterImage& image, Offset leader_start) const;

  /// Whether every replica that could be elected has fetched in this epoch since that time.
  bool is_followed_since(int64_t time_ns) const;

  // One proposal is out at a time. Until it is answered, both sets hold the high watermark back.

  std::optional<IsrProposal> propose_expansion(NodeId id, const LeaderPosition& leader);
  std::optional<IsrProposal> propose_shrink(const LeaderPosition& leader);
  /// The controller accepts this only from the leader, and writes nothing.
  std::optional<IsrProposal> propose_no_change();
  bool awaits(const IsrProposal& proposal) const { return pending_ == proposal; }
  /// The controller's answers to the one that is awaited.
  void accept(std::vector<NodeId> in_sync, int32_t partition_epoch);
  /// Only if it certainly had no effect.
  void withdraw(int64_t now_ms);

private:
  bool is_proposed(NodeId id) const;
  IsrProposal propose(const std::vector<NodeId>& in_sync);

  const NodeId self_;
  const LeaderEpoch epoch_;
  const Offset epoch_start_;
  int32_t partition_epoch_ = INT32_MIN;
  std::vector<NodeId> in_sync_;
  std::vector<Follower> followers_;
  std::optional<IsrProposal> pending_;
  int64_t next_proposal_ms_ = 0;
};

} // namespace beck::replica
