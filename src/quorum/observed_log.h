#pragma once

#include "base/clock.h"
#include "quorum/metadata_log.h"

namespace beck::quorum {

/// What is built from the committed values of the metadata log.
class Replica {
public:
  /// Forgets all. A snapshot's values follow.
  virtual void reset() = 0;
  virtual Status apply(Offset offset, ByteView value) = 0;
  /// Everything before `end` has been applied.
  virtual Status publish(Offset end, int16_t kraft_version) = 0;
  /// The values of a snapshot. Nothing if there cannot be one at this point.
  virtual std::optional<std::vector<Bytes>> encode() = 0;

protected:
  ~Replica() = default;
};

/// A broker's copy of the metadata log and its snapshots. The quorum has the original, so nothing
/// is synced until the end, and a copy that turns out to be damaged is thrown away. Every call may
/// wait for the disk. After a failure of any but append(), the copy is of no more use.
class ObservedLog {
public:
  ObservedLog(storage::DataDirectory& directory, SnapshotLimits limits, Replica& replica)
      : directory_(directory), limits_(limits), replica_(replica) {}

  /// Applies the latest snapshot. The log after it waits for commit().
  Status open();

  /// The offset to fetch from, and the epoch of the batch before it.
  storage::EpochOffset end() const;
  Offset committed() const { return committed_; }
  const Membership& membership() const { return membership_; }

  Status append(ByteView batches, LeaderEpoch leader_epoch);
  Status truncate(storage::EpochOffset divergence);
  Status commit(Offset high_watermark);
  /// Replaces everything with the leader's snapshot.
  Status install(storage::EpochOffset snapshot, ByteView contents);
  /// Completes the indexes, which Kafka trusts after a clean stop. Returns whether it could.
  Result<bool> close();

private:
  Status load();
  Status load_snapshot(storage::EpochOffset snapshot);
  Status begin_afresh();
  void snapshot_if_due();

  storage::DataDirectory& directory_;
  const SnapshotLimits limits_;
  Replica& replica_;
  std::unique_ptr<storage::Log> log_;
  Membership membership_;
  Offset committed_{0};
  storage::EpochOffset snapshot_{LeaderEpoch(0), Offset(0)};
  int64_t snapshot_bytes_ = 0;
  int64_t bytes_since_snapshot_ = 0;
  int64_t snapshot_taken_ms_ = steady_clock_ms();
};

} // namespace beck::quorum
