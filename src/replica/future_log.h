#pragma once

#include "replica/partition.h"

namespace beck::replica {

/// A copy of a replica in another data directory. One thread at a time may use it, and every call
/// waits for the disk.
class FutureLog {
public:
  /// Touches no file. If the directory exists, the copy goes on from what it holds.
  FutureLog(storage::FileCache& files, std::string path, Uuid topic_id, storage::Log::Config config)
      : files_(&files), path_(std::move(path)), topic_id_(topic_id), config_(std::move(config)) {}

  const std::string& path() const { return path_; }
  /// Once copy_from() has succeeded.
  storage::Log& log() const { return *log_; }

  struct Copied {
    int64_t bytes = 0;
    /// It has all that the replica had.
    bool is_caught_up = false;
  };
  /// Copies a mebibyte or so, or cuts what the replica no longer has.
  Result<Copied> copy_from(Partition& source);
  /// Copies the rest of a replica whose writes are held, and closes the log. False if the replica
  /// has changed its course, and the copy is to go on.
  Result<bool> complete_from(Partition& source);

private:
  Status open();

  storage::FileCache* files_;
  std::string path_;
  Uuid topic_id_;
  storage::Log::Config config_;
  std::unique_ptr<storage::Log> log_;
};

} // namespace beck::replica
