#pragma once

#include "client/consumer/fetch_queue.h"
#include "storage/log.h"

namespace beck::pipeline {

/// What all the logs of one run share.
struct BackupFiles {
  BackupFiles();

  storage::FileCache cache;
  storage::Log::Config config;
  Buffer batch;
  Buffer records;
};

/// Writes one partition of the next backup. Nothing is fsynced.
///
/// Each record keeps its offset. A batch loses its producer, so that nobody who writes to a served
/// backup is taken for that one, and so needs no marker. An empty batch stands for the offsets in
/// between, by which `verify` can tell a segment that goes missing.
class BackupLog {
public:
  /// `files` outlives it.
  BackupLog(BackupFiles& files, std::string directory, Uuid topic_id, Offset start)
      : files_(files), directory_(std::move(directory)), topic_id_(topic_id), end_(start),
        start_(start) {}

  /// What becomes of the segment in which the carried-over records end. The others are linked.
  enum class LastSegment : uint8_t { linked, copied_if_small, copied };
  /// Before any append: takes over what the same partition of the last backup has before `end`.
  Status carry_over(const std::string& last_directory, Offset end, LastSegment last);

  /// Gives the number of records.
  Result<int64_t> append(const client::FetchedBatch& fetched);
  /// Records of the backup's own making, which get the next offsets.
  Status append(Buffer batch, LeaderEpoch epoch = {});
  /// Takes up the offsets before `end`, and completes the files.
  Status close_at(Offset end);

  Offset start() const { return start_; }
  Offset end() const { return end_; }
  LeaderEpoch last_epoch() const { return std::max(epochs_.latest(), LeaderEpoch(0)); }

private:
  Status open();
  Status copy_segment(const std::string& path, Offset end);
  Status write(MutableBytes batch, Offset base_offset, LeaderEpoch epoch);
  Status fill_to(Offset end);
  Result<int64_t> append_records(const client::FetchedBatch& fetched);

  BackupFiles& files_;
  const std::string directory_;
  const Uuid topic_id_;
  Offset end_;
  const Offset start_;
  /// Of the new segments. Null until there is something to write.
  std::unique_ptr<storage::Log> log_;
  /// The files to link, by their names. The log must not see them.
  std::string last_directory_;
  std::vector<std::string> kept_files_;
  storage::LeaderEpochs epochs_;
};

} // namespace beck::pipeline
