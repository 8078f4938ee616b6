#pragma once

#include "metadata/cluster_image.h"
#include "net/scheduler.h"
#include "protocol/constants.h"
#include "replica/admissions.h"
#include "storage/data_directory.h"

#include <atomic>
#include <unordered_set>

namespace beck::replica {

/// Where partitions send work that must not run on a caller's loop. It outlives them.
struct Background {
  Executor& disk;
  net::Scheduler& scheduler;
  /// Called, on any thread, when the checkpoints are worth writing again.
  const Task& on_progress;
};

/// Someone who waits for more to read.
class Watcher {
public:
  /// Called on any thread, under the partition's lock: it may only hand work to a loop.
  virtual void wake() = 0;

protected:
  ~Watcher() = default;
};

struct Written {
  storage::Appended place;
  Offset log_start_offset;
  /// If not, acknowledging it must wait for await_commit().
  bool is_done = false;
};

/// Whether a reader may go up to the high watermark, or only up to the last stable offset.
enum class Isolation : uint8_t { uncommitted, committed };

constexpr Isolation isolation_from(int8_t level) {
  return level == protocol::isolation::read_committed ? Isolation::committed
                                                      : Isolation::uncommitted;
}

/// What a reader says of itself.
struct FetchPosition {
  Offset offset;
  /// Unset skips the check (KIP-320).
  LeaderEpoch current_epoch;
  /// Of the last batch that it has. Unset skips the check.
  LeaderEpoch last_fetched_epoch;
};

struct PlannedFetch {
  storage::PlannedRead read;
  Offset high_watermark;
  Offset last_stable_offset;
  Offset log_start_offset;
  /// For Isolation::committed: the aborted transactions that the read may hold records of.
  std::vector<storage::AbortedTransactionEntry> aborted;
  /// The read ends early, to keep that list short.
  bool is_cut_short = false;
  /// Set, with nothing to read, if the reader's history parts from this log's.
  storage::EpochOffset divergence;
};

/// This broker's replica of a partition: its log, and who may write and read how far. Any thread
/// may call it. Each call takes one short lock. None waits for the disk unless it says so, except
/// that the first unexpected sequence number after a restart has append() look through the log's
/// end.
class Partition : public std::enable_shared_from_this<Partition> {
public:
  /// Without a log the partition is offline, and answers KAFKA_STORAGE_ERROR. Only then may it
  /// lack a directory.
  Partition(TopicPartition name, const storage::DataDirectory* directory,
            Result<std::unique_ptr<storage::Log>> log, Background background);

  const TopicPartition& name() const { return name_; }
  const storage::DataDirectory* directory() const { return directory_; }

  /// Follows the controller's decisions.
  void update(const metadata::PartitionState& state, NodeId self, storage::Log::Config config);
  /// Fails all that waits, and everything from now on, before the directory is removed. It waits
  /// for retention and compaction to let go of the files.
  void retire();

  bool is_leader();

  /// Writes a validated batch, setting its offset and epoch in place. The first of a transaction
  /// needs a ticket.
  Result<Written> append(MutableBytes batch, bool needs_all_replicas, int64_t now_ms,
                         Ticket ticket = Ticket());
  /// The same for a coordinator's own batch, which needs all replicas and has no sequence.
  Result<Written> append_own(MutableBytes batch, int64_t now_ms, Ticket ticket = Ticket());
  Result<Written> append(const record::TransactionMarker& marker, int64_t now_ms);
  /// As Admissions::issue and Admissions::check.
  Result<Ticket> issue_ticket(const TransactionalWrite& write, int64_t now_ms);
  Status check_ticket(const TransactionalWrite& write, Ticket ticket);
  /// Calls `done`, on any thread, once the high watermark reaches `end` or never can.
  void await_commit(Offset end, Callback<void(Status)> done);

  /// Plans a read of committed batches. `limits.end` is ignored.
  Result<PlannedFetch> plan_fetch(const FetchPosition& position, storage::ReadLimits limits,
                                  Isolation isolation);
  /// Wakes `watcher` whenever the high watermark or the leader changes, until unwatch(); at once if
  /// the high watermark is no longer `seen`.
  void watch(Watcher& watcher, Offset seen);
  void unwatch(Watcher& watcher);

  /// `query` is a time, or one of protocol::offset_query. The offset is unset if there is none.
  /// It waits for the disk if searches_by_time().
  Result<storage::TimedOffset> find_offset(int64_t query, LeaderEpoch current_epoch,
                                           Isolation isolation = Isolation::uncommitted);
  static bool searches_by_time(int64_t query);
  Result<storage::EpochOffset> end_of_epoch(LeaderEpoch epoch, LeaderEpoch current_epoch);
  Result<std::vector<storage::ProducerSnapshotEntry>> producers();

  /// Shows every batch, committed or not, and returns the offset after them. It waits for the disk.
  Result<Offset> replay(const Callback<Status(const record::Batch&)>& on_batch);

  struct Progress {
    Offset start_offset;
    Offset high_watermark;
    Offset recovery_point;
    Offset first_dirty_offset;
    int64_t size_bytes = 0;
  };
  /// Nothing if the partition is offline.
  std::optional<Progress> progress();
  void expire_producers(int64_t cutoff_ms);

  // These four wait for the disk. Producers and consumers go on meanwhile.

  /// Deletes the segments that are due. If another thread is deleting or compacting segments, it
  /// leaves that to the other, for when it has finished.
  Status apply_retention();
  /// Moves the start to `offset`, or with -1 to the high watermark, and returns the start. That
  /// lasts once it is checkpointed.
  Result<Offset> delete_records(Offset offset);
  /// Nothing unless compaction is due.
  std::optional<storage::CleaningRange> due_compaction();
  /// Compacts up to `end`, or until `stop` is set. A damaged log is not tried again.
  Status compact(Offset end, int64_t max_map_bytes, const std::atomic<bool>& stop);

  /// Once the disk workers have finished: completes the files, and returns the syncs that remain.
  Result<storage::Flush> plan_close();
  /// Whether the log can be opened without recovery.
  bool finish_close(const storage::Flush& flush);

private:
  using Lock = std::unique_lock<std::mutex>;
  class SwapHost;

  // These need the lock.
  Status check_leader(LeaderEpoch current_epoch = LeaderEpoch()) const;
  Status check_writable(bool needs_all_replicas) const;
  Status admit(const record::Batch& batch, Ticket ticket) const;
  Offset readable_end(Isolation isolation) const;
  /// Moves the high watermark on after an append, and announces that.
  Written conclude(const storage::Appended& place, bool needs_all_replicas, Lock& lock);
  void schedule_flushes();
  void request_flush(bool includes_active);
  void advance_high_watermark();
  /// Wakes the watchers, then unlocks and answers the awaited commits that are decided.
  void announce(Lock& lock);

  void run_flushes();
  Result<storage::TimedOffset> try_find_offset(int64_t query, LeaderEpoch current_epoch,
                                               Isolation isolation);
  std::optional<storage::Compaction> plan_compaction();
  /// These need the upkeep mutex.
  Status remove_expired_segments();
  Status run_passes(Offset end, int64_t max_map_bytes, const std::atomic<bool>& stop);

  const TopicPartition name_;
  const storage::DataDirectory* const directory_;
  const Background background_;

  /// Held while segments are removed or replaced, and taken before the other.
  std::mutex upkeep_mutex_;
  std::atomic<bool> wants_retention_ = false;
  std::atomic<bool> is_retired_ = false;
  std::atomic<bool> is_uncleanable_ = false;

  std::mutex mutex_;
  std::unique_ptr<storage::Log> log_;
  /// Why the partition is offline, or gone.
  std::optional<Error> fault_;
  bool is_leader_ = false;
  LeaderEpoch leader_epoch_;
  int64_t replica_count_ = 0;
  int64_t in_sync_count_ = 0;
  Offset high_watermark_{0};
  Offset announced_high_watermark_;
  Admissions admissions_;

  /// flush.messages holds the high watermark back until this much is synced.
  Offset required_flush_{0};
  bool is_flushing_ = false;
  bool wants_active_flushed_ = false;
  bool has_flush_deadline_ = false;

  std::unordered_set<Watcher*> watchers_;
  std::multimap<Offset, Callback<void(Status)>> awaited_commits_;
};

} // namespace beck::replica
