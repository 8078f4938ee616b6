#pragma once

#include "quorum/leader_state.h"
#include "quorum/member_state.h"

namespace beck::quorum {

/// The leader's side of log replication in one epoch. It appends, serves the followers' fetches,
/// and moves the high watermark to what a majority of the voters has fsynced. It is part of Leader.
class Replication {
public:
  /// The epoch starts at the log's present end.
  explicit Replication(MemberState& state)
      : state_(state), epoch_start_(state.log().end().offset),
        progress_(state.self(), state.now_ms()) {}

  /// Each answers its request, now or later. `replication` is null unless this member leads.
  static void serve(const MemberState& state, Replication* replication,
                    RaftRequest<protocol::FetchRequest> call);
  static void serve(const MemberState& state, Replication* replication,
                    RaftRequest<protocol::FetchSnapshotRequest> call);

  LeaderState& progress() { return progress_; }
  const LeaderState& progress() const { return progress_; }
  /// Unset until a record of this epoch is committed.
  Offset high_watermark() const;

  /// Writes and fsyncs a batch. With no other voter that commits it, and a failure to write is not
  /// the end of the member.
  Status append(Buffer batch, WhenFull when_full);

  /// Answers the delayed fetches that have more to learn, or have waited long enough.
  void complete_fetches();
  /// Makes all of the delayed fetches due.
  void expire_fetches();
  /// At the end of the epoch: answers them with NOT_LEADER_OR_FOLLOWER.
  void fail_fetches();

private:
  struct DelayedFetch {
    RaftRequest<protocol::FetchRequest> call;
    Offset known_high_watermark;
    int64_t deadline_ms = 0;
  };

  void accept_fetch(RaftRequest<protocol::FetchRequest> call);
  void answer_fetch(const RaftRequest<protocol::FetchRequest>& call) const;
  Status advance_high_watermark();

  MemberState& state_;
  const Offset epoch_start_;
  LeaderState progress_;
  std::vector<DelayedFetch> fetches_;
};

} // namespace beck::quorum
