#pragma once

#include "replica/delayed_operations.h"
#include "replica/flush_schedule.h"
#include "replica/high_watermark.h"
#include "replica/leadership_check.h"
#include "replica/log_maintenance.h"
#include "replica/log_reader.h"
#include "replica/replica_services.h"
#include "replica/retention_delay.h"
#include "replica/verification_guard.h"

namespace beck::replica {

struct Written {
  storage::Appended place;
  Offset log_start_offset;
  /// If not, acknowledging it must wait for await_commit().
  bool is_done = false;
  LeaderEpoch epoch;
};

/// What a follower has been sent.
struct FetchedRecords {
  /// The last may be partial.
  ByteView batches;
  Offset high_watermark;
  Offset log_start_offset;
};

/// This broker's replica of a partition: its log, and who may write and read how far. Any thread
/// may call it. Each call takes one short lock. None waits for the disk unless it says so, except
/// that an old sequence number, or the first unexpected one after a restart, has append() look
/// through the log's end.
///
/// The rules are in its parts, which have no lock: IsrTracker, HighWatermark, FlushSchedule,
/// DelayedOperations, LogReader, TransactionVerifications and LeadershipCheck. This class has the
/// lock, the role, and the order in which they are called.
class Partition final : public std::enable_shared_from_this<Partition>, private MaintainedLog {
public:
  /// Without a log the partition is offline, and answers KAFKA_STORAGE_ERROR. Only then may it
  /// lack a directory.
  Partition(TopicPartition name, storage::DataDirectory* directory,
            Result<std::unique_ptr<storage::Log>> log, ReplicaServices services,
            Uuid topic_id = Uuid());

  const TopicPartition& name() const { return name_; }
  Uuid topic_id() const { return topic_id_; }
  storage::DataDirectory* directory() const { return directory_; }

  /// Follows the controller's decisions.
  void update(const metadata::PartitionState& state, NodeId self, storage::Log::Config config);
  /// Fails all that waits, and everything from now on, before the directory is removed. It waits
  /// for retention and compaction to let go of the files.
  void retire();

  /// Takes the partition offline, with its directory.
  void fail(const Error& cause);
  bool is_retired() const { return maintenance_.is_retired(); }

  /// True too while its log is being replaced, when it answers NOT_LEADER_OR_FOLLOWER for a moment.
  bool is_leader();
  /// As the controller last said. The leader is unset if there is none.
  std::pair<NodeId, LeaderEpoch> leader();

  /// Writes a validated batch, setting its offset and epoch in place. The first of a transaction
  /// needs a verification guard.
  Result<Written> append(MutableBytes batch, bool needs_all_replicas, int64_t now_ms,
                         VerificationGuard guard = VerificationGuard());
  /// The same for a coordinator's own batch, which needs all replicas and has no sequence. It
  /// fails unless `epoch`, in which the coordinator read the log, still holds.
  Result<Written> append_own(MutableBytes batch, LeaderEpoch epoch, int64_t now_ms,
                             VerificationGuard guard = VerificationGuard());
  Result<Written> append(const record::TransactionMarker& marker, int64_t now_ms);
  /// As those of TransactionVerifications.
  Result<VerificationGuard> start_verification(const TransactionalWrite& write, int64_t now_ms);
  Status check_verification(const TransactionalWrite& write, VerificationGuard guard);
  /// Calls `done`, on any thread, once the high watermark has passed the write, or the leader epoch
  /// that it was made in is over. With too few replicas in sync that can take any time, as in
  /// Kafka.
  void await_commit(const Written& written, Callback<void(Status)> done);

  /// Calls `done`, on any thread, once it is certain that this broker led in `epoch` at some moment
  /// after this call, or that the epoch is over. A later call drops an earlier one's `done`.
  void confirm_leadership(LeaderEpoch epoch, Callback<void(Status)> done);

  // Flushing.

  /// With acks.all.fsync, has the records before `end` synced at once. False if they are already,
  /// or this log does not have them.
  bool require_flush(Offset end);
  /// Calls `done`, on any thread, once the syncs that are required so far are over, or the
  /// partition is offline. A follower must not fetch before, as that acknowledges its records.
  void await_flush(Task done);
  /// For the Flusher, which runs the flush in between. Nothing if the partition is offline.
  std::optional<PlannedFlush> begin_flush();
  void end_flush(const storage::Flush& flush, const Status& outcome);
  /// Once the Flusher has finished: completes the files, and returns the syncs that remain.
  Result<storage::Flush> plan_close();
  /// Whether the log can be opened without recovery.
  bool finish_close(const storage::Flush& flush);

  // Reading.

  /// Plans a read. `limits.end` is ignored.
  Result<PlannedFetch> plan_fetch(const FetchPosition& position, storage::ReadLimits limits,
                                  Isolation isolation, Source source = Source::leader);
  /// The same for a follower. If `is_news` its position counts as its progress.
  Result<PlannedFetch> plan_fetch(const FetchPosition& position, const storage::ReadLimits& limits,
                                  const FollowerFetch& follower, bool is_news);
  /// Wakes `watcher` whenever there may be more to read or the leader epoch changes, until
  /// unwatch(); at once if PlannedFetch::seen is out of date.
  void watch(Watcher& watcher, Offset seen, Isolation isolation = Isolation::uncommitted,
             Source source = Source::leader);
  void unwatch(Watcher& watcher);

  // Leading.

  /// Proposes to drop the followers that lag from the ISR.
  void shrink_isr();
  /// The controller's answer to a proposal. True if it is to be sent again.
  bool on_isr_response(const IsrProposal& proposal, ErrorCode code, std::vector<NodeId> in_sync,
                       int32_t partition_epoch);
  /// The followers in sync that have `offset`, the most advanced first.
  std::vector<NodeId> followers_holding(Offset offset);
  /// The least start of this log and those of the followers that are live in `image`.
  Result<Offset> low_watermark(const metadata::ClusterImage& image);

  // Following. One thread at a time may do it. Each call fails unless
  // this is a follower in the given leader epoch.

  /// Where to fetch from: the log's end or, if a segment is missing, where that began. It fails
  /// while a required sync is under way.
  Result<FetchPosition> position(LeaderEpoch epoch);
  /// If so, it is to truncate() at its position once a leader has answered.
  bool has_hole();
  /// Appends what was fetched from `position`, and gives the next one. It fails with
  /// OFFSET_OUT_OF_RANGE if the log is empty and must restart_at() the first batch's offset.
  Result<FetchPosition> append(const FetchPosition& position, const FetchedRecords& fetched);

  // These wait for the disk, and the partition serves nobody meanwhile. They fail if the log is no
  // longer at `position`, for which the leader's answer held.
  /// Cuts what the leader does not have, given where its history parts from this log's. Records
  /// that may have been committed are saved first.
  Status truncate(const FetchPosition& position, storage::EpochOffset divergence);
  /// Empties the log.
  Status restart_at(const FetchPosition& position, Offset start);

  /// `query` is a time, or one of protocol::offset_query. The offset is unset if there is none.
  /// It waits for the disk if searches_by_time().
  Result<storage::TimedOffset> find_offset(int64_t query, LeaderEpoch current_epoch,
                                           Isolation isolation = Isolation::uncommitted,
                                           Source source = Source::leader);
  static bool searches_by_time(int64_t query) { return LogReader::searches_by_time(query); }
  Result<storage::EpochOffset> end_of_epoch(LeaderEpoch epoch, LeaderEpoch current_epoch);
  Result<std::vector<storage::ProducerSnapshotEntry>> producers();

  /// Shows every batch, committed or not, and returns the offset after them. It waits for the disk.
  Result<Offset> replay(const Callback<Status(const record::Batch&)>& on_batch);

  struct Progress {
    Offset start_offset;
    Offset high_watermark;
    Offset end_offset;
    Offset recovery_point;
    Offset first_dirty_offset;
    int64_t size_bytes = 0;
  };
  /// Nothing if the partition is offline.
  std::optional<Progress> progress();
  /// It is known even then.
  Offset high_watermark();
  void expire_producers(int64_t cutoff_ms);

  // These four wait for the disk. Producers and consumers go on meanwhile.

  /// Deletes the segments that are due. If another thread is deleting or compacting segments, it
  /// leaves that to the other, for when it has finished.
  Status apply_retention() { return maintenance_.apply_retention(*this); }
  /// Moves the start to `offset`, or with -1 to the high watermark, and returns the start. That
  /// lasts once it is checkpointed.
  Result<Offset> delete_records(Offset offset);
  /// Nothing unless compaction is due.
  std::optional<storage::CleaningRange> due_compaction() {
    return maintenance_.due_compaction(*this);
  }
  /// Compacts up to `end`, or until `stop` is set. A damaged log is not tried again.
  Status compact(Offset end, int64_t max_map_bytes, const std::atomic<bool>& stop) {
    return maintenance_.compact(*this, name_, end, max_map_bytes, stop);
  }

  /// While they are held, writes and truncations fail as if this broker had another role.
  void hold_writes(bool holds);
  /// With the writes held: exchanges the log for a closed copy in `target`, and discards its own.
  /// It waits for the disk.
  Status move_to(storage::DataDirectory& target, storage::Log& copy);

private:
  using Lock = std::unique_lock<std::mutex>;
  using LogPointer = std::unique_ptr<storage::Log>;

  // These need the lock.
  void apply_state();
  Status check_serves(LeaderEpoch current_epoch, Source source) const;
  Status check_leader(LeaderEpoch current_epoch = LeaderEpoch()) const;
  Status check_not_held() const;
  Status check_follower(LeaderEpoch epoch) const;
  Status check_is_at(const FetchPosition& position) const;
  /// Has the directory given up if a write has failed in a way that will not pass.
  template <class T> Result<T> reported(Result<T> outcome) const {
    if (!outcome && is_lasting_failure(outcome.error())) {
      report_failure(outcome.error());
    }
    return outcome;
  }
  void report_failure(const Error& error) const;
  IsrTracker::LeaderPosition leader_position() const;
  LogReader reader() const { return {name_, *log_, high_watermark_.offset()}; }
  FetchPosition next_position() const { return reader().follower_position(state_.leader_epoch); }
  bool has_min_isr() const;
  Status check_writable(bool needs_all_replicas) const;
  Status verify_transaction(const record::Batch& batch, VerificationGuard guard) const;
  /// Moves the high watermark on after an append, and completes what waited for that.
  Written finish_append(const storage::Appended& place, bool needs_all_replicas, Lock& lock);
  /// After a write. True if flush.messages requires a sync of it.
  bool schedule_flushes();
  /// Of all that has been written.
  void require_flush();
  /// The same, unless acks.all.fsync is off.
  void require_flush_for_acks_all();
  void request_flush(bool includes_active);
  void submit(std::optional<IsrProposal> proposal);
  /// Asks the controller, if the followers cannot confirm the leadership.
  void seek_confirmation();
  void apply_config();
  void advance_high_watermark();
  /// Wakes the watchers, then unlocks and answers those whose wait is over.
  void complete_delayed_operations(Lock& lock);

  /// Takes the log out of service, has `replace` make another of it, and puts that in its place.
  Status replace_log(const Callback<Status()>& check,
                     const Callback<Result<LogPointer>(storage::Log&)>& replace);

  Result<storage::Removal> expire_segments() override;
  std::optional<storage::Compaction> plan_compaction() override;
  void begin_swap(const storage::Segment& cleaned, size_t replaced_count,
                  storage::AbortedTransactions::Entries aborted) override;
  void end_swap() override;
  void mark_compacted(Offset end) override;

  const TopicPartition name_;
  const Uuid topic_id_;
  std::atomic<storage::DataDirectory*> directory_;
  const ReplicaServices services_;
  /// It has a mutex of its own, which is taken before this class's.
  LogMaintenance maintenance_;

  /// It guards all that follows.
  std::mutex mutex_;
  LogPointer log_;
  /// Why the partition is offline or gone, or for the moment without its log.
  std::optional<Error> fault_;
  bool is_replacing_log_ = false;
  bool holds_writes_ = false;
  bool is_throttled_as_leader_ = false;
  NodeId self_;
  metadata::PartitionState state_;
  storage::Log::Config config_;
  RetentionDelay retention_;
  /// Set while this broker leads.
  std::optional<IsrTracker> isr_;
  HighWatermark high_watermark_;
  FlushSchedule flushes_;
  DelayedOperations delayed_;
  TransactionVerifications verifications_;
  LeadershipCheck leadership_check_;
};

} // namespace beck::replica
