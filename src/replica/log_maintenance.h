#pragma once

#include "storage/log_cleaner.h"
#include "storage/segment_files.h"

#include <atomic>
#include <mutex>

namespace beck::replica {

/// The steps of retention and compaction that need a partition's lock. Each takes it.
class MaintainedLog {
public:
  /// Takes the segments that are due out of the log, and gives their files.
  virtual Result<storage::Removal> expire_segments() = 0;
  /// Nothing if there is surely nothing to compact.
  virtual std::optional<storage::Compaction> plan_compaction() = 0;
  /// These three are as those of storage::Log.
  virtual void begin_swap(const storage::Segment& cleaned, size_t replaced_count,
                          storage::AbortedTransactions::Entries aborted) = 0;
  virtual void end_swap() = 0;
  virtual void mark_compacted(Offset end) = 0;

protected:
  ~MaintainedLog() = default;
};

/// Runs retention and the log cleaner on one partition, and lets only one thread at a time remove
/// or replace its segments. Any thread may call it, without the partition's lock: this has a mutex
/// of its own, which is taken first. Every call may wait for the disk, while producers and
/// consumers go on.
class LogMaintenance {
public:
  using Exclusion = std::unique_lock<std::mutex>;

  /// If another thread is deleting or compacting segments, this leaves the work to that thread, for
  /// when it has finished.
  Status apply_retention(MaintainedLog& log);
  /// Nothing unless compaction is due.
  std::optional<storage::CleaningRange> due_compaction(MaintainedLog& log) const;
  /// Compacts up to `end`, or until `stop` is set. A damaged log is not tried again.
  Status compact(MaintainedLog& log, const TopicPartition& name, Offset end, int64_t max_map_bytes,
                 const std::atomic<bool>& stop);

  /// Cancels a compaction, and keeps all maintenance out for as long as the result is held.
  Exclusion pause();
  /// The same, and any later compaction is cancelled too.
  Exclusion retire();
  bool is_retired() const { return is_retired_; }

private:
  class Host;

  bool is_interrupted() const { return is_retired_ || wants_pause_; }
  std::optional<storage::Compaction> plan_compaction(MaintainedLog& log) const;
  Status run_passes(MaintainedLog& log, Offset end, int64_t max_map_bytes,
                    const std::atomic<bool>& stop) const;

  std::mutex mutex_;
  std::atomic<bool> wants_retention_ = false;
  std::atomic<bool> wants_pause_ = false;
  std::atomic<bool> is_retired_ = false;
  std::atomic<bool> is_uncleanable_ = false;
};

} // namespace beck::replica
