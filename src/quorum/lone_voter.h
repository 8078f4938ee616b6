#pragma once

#include "base/address.h"
#include "base/clock.h"
#include "base/executor.h"
#include "quorum/metadata_log.h"

#include <deque>

namespace beck::quorum {

struct VoterIdentity {
  NodeId id;
  Uuid directory_id;
  std::string listener_name;
  Address address;
};

/// What becomes of records that a full disk has no room for.
enum class WhenFull : uint8_t {
  fail,
  /// They count as committed, and are written before any others. A crash meanwhile loses them, so
  /// this is only for what each start decides again.
  keep_in_memory,
};

/// A quorum of one: it owns __cluster_metadata, always wins the election, and commits a record by
/// syncing it. It belongs to one loop, and its syncs run on a worker.
class LoneVoter {
public:
  struct Threads {
    Executor& loop;
    Executor& worker;
  };
  /// Gets the new end of what is committed, or the error after which nothing more will be.
  using CommitListener = Callback<void(Result<Offset>)>;

  /// Writes the first snapshot, as `kafka-storage.sh format --standalone` does.
  static Status format(FileSystem& file_system, const std::string& data_directory,
                       const VoterIdentity& self);

  /// Shows every value of the latest snapshot and of the log after it, and starts a new epoch.
  /// Fails before that if the directory belongs to a quorum with other voters, or `check_values`
  /// does.
  static Result<std::unique_ptr<LoneVoter>> open(storage::DataDirectory& data_directory,
                                                 NodeId self, Threads threads,
                                                 const ValueVisitor& on_value,
                                                 CommitListener on_commit,
                                                 const Callback<Status()>& check_values = {});

  int16_t kraft_version() const { return membership_.kraft_version; }
  const std::optional<protocol::VotersRecord>& voters() const { return membership_.voters; }
  LeaderEpoch epoch() const { return log_->epochs().latest(); }
  Offset end_offset() const { return log_->end_offset() + unwritten_count_; }

  bool is_syncing() const { return is_syncing_; }

  /// Writes the values as one batch, at end_offset(). The listener hears when they are committed.
  /// While is_syncing() it first waits for the disk: with one unsynced batch at most, damage that
  /// a good batch follows is never a mere torn write.
  Status append(std::span<const Bytes> values, WhenFull when_full);

  /// Whether a snapshot is due, and can be taken now.
  bool wants_snapshot(const SnapshotLimits& limits) const;
  /// Snapshots the log up to its end, with the values that `encode` gives on the worker. The one
  /// before is kept as a fallback, with the log after it; older ones and their log are removed.
  void take_snapshot(Callback<Result<std::vector<Bytes>>()> encode);

  /// Once the worker has finished. False if a full disk left the files to be recovered.
  Result<bool> close();

private:
  LoneVoter(FileSystem& file_system, Threads threads, CommitListener on_commit)
      : file_system_(file_system), threads_(threads), on_commit_(std::move(on_commit)) {}

  Status load(storage::DataDirectory& data_directory, const ValueVisitor& on_value);
  Status become_leader(NodeId self);
  Status append_batch(Buffer batch, WhenFull when_full);
  Status write_unwritten();
  void sync();
  void finish_snapshot(storage::EpochOffset snapshot, const Result<int64_t>& size);

  FileSystem& file_system_;
  Threads threads_;
  CommitListener on_commit_;
  std::unique_ptr<storage::Log> log_;
  Membership membership_;
  std::deque<Buffer> unwritten_;
  int64_t unwritten_count_ = 0;

  storage::EpochOffset snapshot_{LeaderEpoch(0), Offset(0)};
  int64_t snapshot_bytes_ = 0;
  int64_t bytes_since_snapshot_ = 0;
  int64_t snapshot_started_ms_ = steady_clock_ms();
  bool is_taking_snapshot_ = false;

  bool is_syncing_ = false;
  Offset synced_end_{0};
  Lifetime lifetime_;
};

} // namespace beck::quorum
