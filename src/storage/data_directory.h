#pragma once

#include "storage/checkpoint_file.h"
#include "storage/log.h"

#include <atomic>
#include <mutex>
#include <set>

namespace beck::storage {

/// The offsets that are written down for every log of a directory.
struct Checkpoints {
  OffsetCheckpoint recovery_points;
  OffsetCheckpoint start_offsets;
  OffsetCheckpoint high_watermarks;
  OffsetCheckpoint first_dirty_offsets;

  void copy_from(const Checkpoints& other, const TopicPartition& name);
};

/// One of Kafka's `log.dirs`, locked against other brokers for as long as this exists. It outlives
/// its logs. Once it has its id, any thread may use it.
class DataDirectory {
public:
  /// Creates the directory if it is missing. `max_open_files` is for segments and indexes.
  static Result<std::unique_ptr<DataDirectory>> lock(FileSystem& file_system, std::string path,
                                                     size_t max_open_files);

  const std::string& path() const { return path_; }
  /// As clients know it.
  std::string absolute_path() const;
  /// From its "meta.properties".
  Uuid id() const { return id_; }
  void set_id(Uuid id) { id_ = id; }
  FileCache& files() { return files_; }
  FileSystem& file_system() const { return files_.file_system(); }

  /// Before any log is written: a stop from now on is unclean until mark_clean().
  Status mark_in_use();
  bool was_closed_cleanly() const { return was_closed_cleanly_; }
  /// The broker epoch of the last run if that stopped cleanly, and otherwise unset.
  BrokerEpoch previous_broker_epoch() const { return previous_broker_epoch_; }

  /// 0 if none was written.
  Offset checkpointed_high_watermark(const TopicPartition& name) const;

  /// Gives the directory up until the next start. True the first time.
  bool mark_failed() { return !has_failed_.exchange(true); }
  bool has_failed() const { return has_failed_; }

  /// The partitions that have a directory, apart from the metadata log.
  Result<std::vector<TopicPartition>> list_partitions() const;

  /// Opens the partition's log, or creates it. A directory of that name which belongs to an earlier
  /// topic is set aside. The only replica of a partition goes on from the greatest offset that it
  /// is known to have used, whatever it has lost.
  Result<std::unique_ptr<Log>> open_log(const TopicPartition& name, Uuid topic_id,
                                        LeaderEpoch epoch, Log::Config config,
                                        bool is_only_replica = false);

  /// Renames a directory that the metadata log does not account for, and says so. It is not
  /// deleted.
  Status set_aside(const TopicPartition& name);
  /// Renames a deleted partition's directory, for remove_discarded().
  Status discard(const TopicPartition& name);
  /// Can take long.
  Status remove_discarded() const;

  /// Rewrites, and syncs, the files that `revise` changes. Nobody else writes any meanwhile.
  Status revise_checkpoints(const Callback<Checkpoints(const Checkpoints&)>& revise);
  /// Sees to it that no checkpoint is ahead of a log that has been cut or moved here.
  Status lower_checkpoints(const TopicPartition& name, const Log& log);
  /// The last step, once every log is closed and synced.
  Status mark_clean(BrokerEpoch broker_epoch);

private:
  DataDirectory(FileSystem& file_system, std::string path, size_t max_open_files)
      : path_(std::move(path)), files_(file_system, max_open_files) {}

  std::string path_of(std::string_view name) const { return fmt::format("{}/{}", path_, name); }
  Status read_last_run();
  Result<OffsetCheckpoint> read_checkpoint(std::string_view name);
  LogHints hints_for(const TopicPartition& name, bool is_only_replica) const;
  /// So that a new log inherits nothing from an earlier one of its name. The files follow at the
  /// next write.
  void forget_rows_of(const TopicPartition& name);
  /// Writes the files that still have such rows.
  Status store_forgotten_rows();
  /// Needs the mutex.
  Status store(std::string_view name, OffsetCheckpoint& stored, OffsetCheckpoint offsets);

  std::string path_;
  Uuid id_;
  FileCache files_;
  std::shared_ptr<File> lock_;
  bool was_closed_cleanly_ = false;
  std::atomic<bool> has_failed_ = false;
  BrokerEpoch previous_broker_epoch_;
  mutable std::mutex checkpoints_mutex_;
  Checkpoints checkpoints_;
  /// The files that are damaged or missing, and those that hold rows of a log that is gone.
  std::set<std::string_view> lost_checkpoints_;
  std::set<std::string_view> outdated_checkpoints_;
  /// Whether the last run's "log-start-offset-checkpoint" was found whole.
  bool knows_start_offsets_ = false;
};

} // namespace beck::storage
