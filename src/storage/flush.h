#pragma once

#include "base/ids.h"
#include "storage/file_cache.h"

#include <set>
#include <span>

namespace beck::storage {

/// The syncs that make a log durable up to `end`. It is planned under the log's lock, and run
/// outside it on any thread.
struct Flush {
  FileSystem* file_system = nullptr;
  /// The log's.
  std::string directory;
  Offset end;
  /// The segments below this are synced with their indexes.
  Offset sealed_end;
  /// Null if the active segment needs no sync.
  std::shared_ptr<CachedFile> active;
  /// How long that segment is, and how much of the log has been written since the last flush.
  int64_t active_bytes = 0;
  int64_t new_bytes = 0;
  std::set<std::string> files;
  /// The segments among those that have been finished since the last flush.
  std::vector<std::shared_ptr<CachedFile>> finished;
  /// Whether files have been created or renamed, so that the directory and its parent are synced.
  bool syncs_names = false;

  bool has_work() const { return active || !files.empty() || syncs_names; }

  /// Waits out a shortage of file descriptors. After any other failure the data may be lost. It
  /// fails too if someone else has removed a segment that it covers.
  Status run() const;
};

/// More flushes than this are quicker as one sync of their whole file system.
constexpr size_t max_separate_flushes = 32;

/// Runs all of them, whichever fail, and gives the outcome of each.
std::vector<Status> run_flushes(std::span<const Flush> flushes);

} // namespace beck::storage
