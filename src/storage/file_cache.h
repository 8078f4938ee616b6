#pragma once

#include "base/file_system.h"

#include <list>
#include <mutex>

namespace beck::storage {

class CachedFile;

/// Bounds how many of the logs' files are open, by closing those not used lately. It outlives its
/// files. Any thread may use either class.
class FileCache {
public:
  FileCache(FileSystem& file_system, size_t max_open_files);

  /// When this one finds no descriptor free, the cache gives some back.
  FileSystem& file_system() const { return *shedding_; }

private:
  friend class CachedFile;
  class SheddingFileSystem;

  void admit(CachedFile& file, std::shared_ptr<File> opened);
  void evict(CachedFile& file);
  /// Closes the older half of the open files.
  void shed();

  FileSystem& file_system_;
  const std::unique_ptr<FileSystem> shedding_;
  const size_t max_open_files_;
  /// Taken before any file's mutex.
  std::mutex mutex_;
  std::list<CachedFile*> open_files_;
};

/// A file that is opened, for reading and writing, whenever it is needed. It is never created.
class CachedFile {
public:
  CachedFile(FileCache& cache, std::string path) : cache_(cache), path_(std::move(path)) {}
  ~CachedFile() { cache_.evict(*this); }

  std::string path() const;

  /// The file stays open for as long as the result is held, whatever the cache does.
  Result<std::shared_ptr<File>> open();

  Status rename(std::string new_path);

  /// Makes open() fail from now on, with an error for which is_retired() is true. Call it before
  /// the path is removed or comes to mean another file.
  void retire();

private:
  friend class FileCache;

  Result<std::shared_ptr<File>> try_open();

  FileCache& cache_;
  mutable std::mutex mutex_;
  std::string path_;
  std::shared_ptr<File> file_;
  bool was_used_ = false;
  bool is_retired_ = false;
  /// Under the cache's mutex.
  std::optional<std::list<CachedFile*>::iterator> place_;
};

/// Whether a read failed only because its segment was deleted or replaced after it was planned.
bool is_retired(const Error& error);

/// Calls `plan_and_read`, which returns a Result, until it fails for no such reason.
auto until_current(const auto& plan_and_read) {
  while (true) {
    if (auto outcome = plan_and_read(); outcome || !is_retired(outcome.error())) {
      return outcome;
    }
  }
}

} // namespace beck::storage
