#pragma once

#include "quorum/batches.h"
#include "quorum/world.h"
#include "storage/data_directory.h"

#include <deque>

namespace beck::quorum {

/// For a log that the others cannot continue. A voter that only lost its log would vote twice.
constexpr std::string_view advice_to_start_afresh =
    "stop this node and remove its __cluster_metadata-0, or if it is a voter, give it a new "
    "metadata directory and replace it with 'beck metadata-quorum'";

/// Raft's state machine: what is built from the committed values of the metadata log.
class StateMachine {
public:
  /// Gives the values of a snapshot, on any thread.
  using Encoder = Callback<Result<std::vector<Bytes>>()>;

  /// Forgets all. A snapshot's values follow.
  virtual void reset() = 0;
  virtual Status apply(Offset offset, ByteView value) = 0;
  /// Everything before `end` has been applied.
  virtual Status publish(Offset end) = 0;
  /// Empty if there cannot be a snapshot at this point.
  virtual Encoder encoder() = 0;

protected:
  ~StateMachine() = default;
};

struct SnapshotLimits {
  /// Of the log after the latest snapshot.
  int64_t max_bytes = INT64_MAX;
  /// 0 is none.
  int64_t max_interval_ms = 0;

  /// Whether a snapshot is due, `log_bytes` and `age_ms` after one of `snapshot_bytes`.
  bool is_due(int64_t snapshot_bytes, int64_t log_bytes, int64_t age_ms) const;
};

/// What becomes of records that a full disk has no room for.
enum class WhenFull : uint8_t {
  fail,
  /// They count as synced, and are written before any others. A crash meanwhile loses them, so this
  /// is only for what each start of a lone node decides again.
  keep_in_memory,
};

/// What a node's copy of the log has to be good for.
enum class CopyKind : uint8_t {
  /// A broker's. Nothing is fsynced, and a copy that turns out to be damaged is fetched again.
  cache,
  /// A controller's. It is fsynced, and the leader can bring back what it loses.
  replica,
  /// That of a controller which knows of no other. It is fsynced, and any loss keeps it from
  /// opening.
  only_copy,
};

/// One node's __cluster_metadata: the log, its snapshots, and the voters that they name. Every call
/// may wait for the disk. After a failure of any but append(), it is of no more use.
class MetadataLog {
public:
  /// What a follower must do before it can fetch on: truncate, or fetch a snapshot. With neither
  /// set, its log is a prefix of this one.
  struct FetchValidation {
    std::optional<storage::EpochOffset> divergence;
    std::optional<storage::EpochOffset> snapshot;
  };

  MetadataLog(storage::DataDirectory& directory, CopyKind copy_kind, SnapshotLimits limits,
              StateMachine& state_machine, World& world)
      : directory_(directory), copy_kind_(copy_kind), limits_(limits),
        state_machine_(state_machine), world_(world) {}

  /// Applies the latest snapshot. The log after it waits for commit().
  Status open(NodeId self);
  /// Until now a commit has written nothing.
  void start_taking_snapshots() { takes_snapshots_ = true; }

  FileSystem& file_system() const { return directory_.file_system(); }
  std::string path() const;
  Offset start() const { return log_->start_offset(); }
  /// With the epoch of the batch before it.
  storage::EpochOffset end() const;
  /// Without what is kept in memory.
  Offset written_end() const { return log_->end_offset(); }
  Offset committed() const { return committed_; }

  /// As of the end: a change of voters counts from when it is written (KIP-853).
  const VoterConfiguration& configuration() const { return history_.back().configuration; }
  const VoterConfiguration& committed_configuration() const {
    return history_.front().configuration;
  }
  /// Where the batch that names the present voters ends; 0 if only the formatter has named any.
  Offset voters_end() const { return history_.back().voters_end; }
  /// Those before a change that is not known to be committed; otherwise null.
  const Voters* former_voters() const;

  void begin_epoch(LeaderEpoch epoch) { log_->begin_epoch(epoch); }
  /// A leader's batch. One sync() must come before the next: with one unsynced batch at most,
  /// damage that a good batch follows is never a mere torn write. A failure changes nothing.
  Status append(Buffer batch, WhenFull when_full);
  Status sync();
  /// A follower's: as many of them as follow on, synced.
  Status append_copies(ByteView batches, LeaderEpoch leader_epoch);
  Status truncate(storage::EpochOffset divergence);
  Status commit(Offset high_watermark);
  /// Replaces everything with the leader's snapshot.
  Status install(storage::EpochOffset snapshot, ByteView contents);

  FetchValidation validate_fetch(storage::EpochOffset end) const;
  /// Whole batches, and at least one if there is any.
  Result<Bytes> read(Offset offset, int64_t max_bytes) const;

  /// Completes the indexes, which are trusted after a clean stop. Returns whether it could.
  Result<bool> close();

private:
  /// The configuration as of one control batch.
  struct ConfigurationEntry {
    /// Where that batch ends.
    Offset since{0};
    Offset voters_end{0};
    VoterConfiguration configuration;
  };

  Status load(NodeId self);
  Status open_files();
  Status forget_all();
  Status visit(Offset start, Offset end,
               const Callback<Status(const record::Batch&)>& on_batch) const;
  Status note_configuration(const record::Batch& batch);
  Status write_unwritten();
  std::string unsynced_note_path() const;

  // metadata_log_snapshots.cpp
  Status finish_installing(NodeId self);
  Status load_snapshot(storage::EpochOffset snapshot);
  Status snapshot_if_due();
  void finish_snapshot(storage::EpochOffset snapshot, const Result<int64_t>& size);
  Status remove_expired_segments();
  int64_t reserved_bytes() const;

  storage::DataDirectory& directory_;
  const CopyKind copy_kind_;
  const SnapshotLimits limits_;
  StateMachine& state_machine_;
  World& world_;
  std::unique_ptr<storage::Log> log_;
  std::deque<Buffer> unwritten_;
  /// Never empty. Only the first is committed.
  std::deque<ConfigurationEntry> history_{ConfigurationEntry()};
  Offset committed_{0};

  storage::EpochOffset snapshot_{LeaderEpoch(0), Offset(0)};
  int64_t snapshot_bytes_ = 0;
  int64_t bytes_since_snapshot_ = 0;
  int64_t snapshot_started_ms_ = 0;
  bool takes_snapshots_ = false;
  bool is_taking_snapshot_ = false;
  /// Those still on the disk. They go before any later one, or the next start would find a hole.
  std::vector<Offset> expired_segments_;
};

} // namespace beck::quorum
