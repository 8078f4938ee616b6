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
  FileCache(FileSystem& file_system, size_t max_open_files)
      : file_system_(file_system), max_open_files_(max_open_files) {}

  FileSystem& file_system() const { return file_system_; }

private:
  friend class CachedFile;

  void admit(CachedFile& file, std::shared_ptr<File> opened);
  void evict(CachedFile& file);

  FileSystem& file_system_;
  const size_t max_open_files_;
  /// Taken before any file's mutex.
  std::mutex mutex_;
  std::list<CachedFile*> open_files_;
};

/// A file that is opened, for reading and writing, whenever it is needed.
class CachedFile {
public:
  CachedFile(FileCache& cache, std::string path) : cache_(cache), path_(std::move(path)) {}
  ~CachedFile() { cache_.evict(*this); }

  const std::string& path() const { return path_; }

  /// The file stays open for as long as the result is held, whatever the cache does.
  Result<std::shared_ptr<File>> open();

  /// Makes open() fail from now on. Call it before the path is removed or comes to mean another
  /// file.
  void retire();

private:
  friend class FileCache;

  FileCache& cache_;
  const std::string path_;
  std::mutex mutex_;
  std::shared_ptr<File> file_;
  bool was_used_ = false;
  bool is_retired_ = false;
  /// Under the cache's mutex.
  std::optional<std::list<CachedFile*>::iterator> place_;
};

} // namespace beck::storage
