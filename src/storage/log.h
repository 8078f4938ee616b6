#pragma once

#include "base/uuid.h"
#include "config/log_config.h"
#include "storage/leader_epochs.h"
#include "storage/log_cleaner.h"
#include "storage/log_segments.h"
#include "storage/roll_policy.h"
#include "storage/saved_bytes.h"
#include "storage/segment_files.h"
#include "storage/transaction_index.h"

namespace beck::storage {

/// What the data directory knows of a log before it is opened.
struct LogHints {
  bool was_closed_cleanly = false;
  /// Everything before this offset was synced.
  Offset recovery_point{0};
  Offset start_offset{0};
  /// Compaction has been through everything before this offset.
  Offset first_dirty_offset{0};
  /// The epochs are read from the batches, since a power cut can leave their file behind those.
  bool rebuilds_epochs = false;
  /// Set if no other replica can bring lost records back: the offsets before this have been given
  /// out. A log that ends earlier, or before its last producer snapshot, skips to there.
  Offset used_end;
  /// `start_offset` is from a whole checkpoint, so a first segment that begins later shows a loss.
  bool knows_start = false;
  /// A log that ends before its last producer snapshot is not opened.
  bool must_be_whole = false;
};

/// Offsets whose segment is missing.
struct Hole {
  Offset first;
  Offset end;
};

/// The batches of one partition, in a directory of segments. One thread at a time may use it. It
/// keeps its parts in step with each other: the segments, the leader epochs, the producer state,
/// the transaction index, and what is unflushed.
///
/// An append is in the page cache when it returns, so it survives a kill. It survives a power cut
/// once a Flush planned after it has run.
class Log {
public:
  using Config = std::shared_ptr<const config::LogConfig>;

  static Result<std::unique_ptr<Log>> create(FileCache& files, std::string directory, Uuid topic_id,
                                             LeaderEpoch epoch, Config config);
  /// Recovers whatever is not known to be sound, which can take long. A torn tail is cut, after
  /// being saved beside the directory. Damage amid synced batches fails with CORRUPT_MESSAGE.
  static Result<std::unique_ptr<Log>> open(FileCache& files, std::string directory,
                                           const LogHints& hints, Config config);

  const std::string& directory() const { return directory_; }
  const Config& config() const { return config_; }
  void set_config(Config config) { config_ = std::move(config); }

  Offset start_offset() const { return start_offset_; }
  Offset end_offset() const { return segments_.end_offset(); }
  Offset flushed_offset() const { return unflushed_.flushed_offset(); }
  /// For the checkpoint: after a crash, the segments from the one that holds it are recovered.
  Offset recovery_point() const { return unflushed_.recovery_point(); }
  Offset first_dirty_offset() const { return std::max(first_dirty_offset_, start_offset_); }
  int64_t size_bytes() const { return segments_.size_bytes(); }
  /// The first that it was opened with.
  const std::optional<Hole>& hole() const { return hole_; }
  /// Once it is clear that no other replica can fill it.
  void accept_hole() { hole_.reset(); }
  const LeaderEpochs& epochs() const { return epochs_; }
  const ProducerState& producers() const { return producers_; }
  const AbortedTransactions& aborted() const { return transactions_.aborted(); }
  /// Every transaction that starts before this offset has its marker before `high_watermark`.
  Offset stable_offset(Offset high_watermark) const;
  /// Lets it forget the markers before that.
  void note_high_watermark(Offset high_watermark) {
    transactions_.note_high_watermark(high_watermark);
  }

  void begin_epoch(LeaderEpoch epoch);
  /// Gives a valid batch its offset and the latest epoch, in place, and writes it. A producer's
  /// retry is not written again. After a failure the log is as it was.
  Result<Appended> append(MutableBytes batch, int64_t now_ms);
  /// After append() has refused a batch as out of order: where the same batch is, if it is a retry
  /// that the producer state has forgotten. It looks through the last 16 MiB.
  Result<std::optional<Appended>> find_forgotten_batch(const record::Batch& batch);
  /// As append(), for a coordinator's own batch, whose sequence number means nothing.
  Result<Appended> append_unsequenced(MutableBytes batch, int64_t now_ms);
  Result<Appended> append(const record::TransactionMarker& marker, int64_t now_ms);
  /// Writes a leader's intact batch as it is. It starts at the end or, after compaction, beyond.
  Status append_copy(const record::Batch& batch, int64_t now_ms);
  /// For a follower: forgets the epochs that this log began and wrote nothing in.
  void drop_empty_epochs();
  /// Where to truncate, given where the leader's nearest epoch to this log's last ends (KIP-279).
  Offset common_end(EpochOffset divergence) const;
  void expire_producers(int64_t cutoff_ms) { producers_.expire(cutoff_ms); }
  /// Finishes the active segment, unless it is empty, and starts another.
  Status roll();
  /// Sets disk space aside for the next `bytes` of the active segment.
  void reserve(int64_t bytes) { segments_.active().reserve(bytes); }

  /// `offset` is between the start and the end.
  PlannedRead plan_read(Offset offset, const ReadLimits& limits) const {
    return segments_.plan_read(offset, limits);
  }
  /// Snapshots of the segments that may hold a record with this timestamp or a later one.
  std::vector<Segment> segments_reaching(int64_t timestamp) const {
    return segments_.reaching(timestamp, start_offset_, first_dirty_offset());
  }
  int64_t max_timestamp() const { return segments_.max_timestamp(); }

  /// Hides the records before `start`. That lasts once it is checkpointed, or their segments are
  /// removed.
  void advance_start(Offset start);
  /// Writes the start into "leader-epoch-checkpoint" too, if it has moved into a segment. That file
  /// stays with the log wherever it goes: see read_start_offset().
  Status store_start();
  /// Lets go of the segments that count_expired() names, the active one too. It needs no disk
  /// space.
  Result<Removal> expire_segments(Offset high_watermark, int64_t now_ms);

  /// Nothing if there is surely nothing to compact.
  std::optional<Compaction> plan_compaction(Offset high_watermark) const;
  /// Puts a segment in the place of as many from its base offset on. Until end_swap() says that
  /// the files are in order too, the log gives up no other segment.
  void begin_swap(const Segment& cleaned, size_t replaced_count,
                  AbortedTransactions::Entries aborted);
  void end_swap() { is_swapping_ = false; }
  void mark_compacted(Offset end) { first_dirty_offset_ = end; }

  /// The log without the batches from the one that holds `end`, durably. Its recovery point must
  /// be checkpointed before it is written to. It waits for the disk.
  Result<std::unique_ptr<Log>> truncate(Offset end) &&;

  /// The same for an empty log that starts at `start`.
  Result<std::unique_ptr<Log>> restart_at(Offset start) &&;
  /// Whichever of those two makes it end at `end`.
  Result<std::unique_ptr<Log>> cut_back_to(Offset end) && {
    return end > start_offset_ ? std::move(*this).truncate(end) : std::move(*this).restart_at(end);
  }

  /// cut_back_to() for a log that others have been reading. No file that is cut is written again,
  /// so a range that waits to be sent never gets other batches. With a `cut`, the batches are
  /// first saved beside the directory, and a warning names them.
  Result<std::unique_ptr<Log>> cut_replica(Offset end, std::optional<TruncationReason> cut) &&;

  /// Whether a segment has been finished since the last flush was planned.
  bool has_unflushed_segments() const { return unflushed_.has_finished_segments(); }
  /// One flush at a time. Without `includes_active` it covers only finished segments.
  Flush plan_flush(bool includes_active);
  void finish_flush(const Flush& flush) { unflushed_.finish_flush(flush); }
  /// All three steps at once, for a log that nobody else uses yet.
  Status flush();

  /// Completes the files. Once the flush has run, the log can be opened without recovery, unless
  /// a full disk has left is_closed() false.
  Result<Flush> plan_close();
  bool is_closed() const { return unflushed_.is_closed(); }
  /// Makes reads that are still planned fail, before the directory is removed.
  void retire() { segments_.retire(); }

private:
  friend class LogLoader;

  Log(FileCache& files, std::string directory, Config config);

  FileSystem& file_system() const { return files_.file_system(); }
  Result<std::optional<Appended>> check_producer(const record::Batch& batch);
  void mark_written() { unflushed_.mark_written(directory_); }
  Status write_at_end(const record::Batch& batch, int64_t now_ms);
  Status start_segment(Offset base_offset);
  Status seal_active_segment();
  Status store_epochs();
  Status store_transaction_index();

  FileCache& files_;
  std::string directory_;
  Config config_;
  LogSegments segments_;
  RollPolicy roll_policy_;
  Unflushed unflushed_;
  LeaderEpochs epochs_;
  ProducerState producers_;
  TransactionIndex transactions_;

  Offset start_offset_{0};
  Offset first_dirty_offset_{0};
  /// Where the latest producer snapshot was taken.
  Offset snapshot_offset_{0};
  std::optional<Hole> hole_;
  bool is_swapping_ = false;
  /// Whether the producer state has been given the batches from before its snapshot.
  bool has_recalled_batches_ = false;
  bool has_unstored_epochs_ = false;
};

/// The intact batches at the start of what the leader of an epoch has sent, as views of `bytes`.
/// Fails if the first is damaged.
Result<std::vector<record::Batch>> copied_batches(ByteView bytes, LeaderEpoch leader_epoch);

} // namespace beck::storage
