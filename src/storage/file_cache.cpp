#include "storage/file_cache.h"

#include <cerrno>

namespace beck::storage {

class FileCache::SheddingFileSystem final : public FileSystem {
  auto with_room(const auto& step) {
    auto outcome = step();
    if (outcome || !is_out_of_descriptors(outcome.error())) {
      return outcome;
    }
    cache_.shed();
    return step();
  }

  FileCache& cache_;
  FileSystem& real_;

public:
  explicit SheddingFileSystem(FileCache& cache) : cache_(cache), real_(cache.file_system_) {}

  Result<std::shared_ptr<File>> open(const std::string& path, OpenMode mode) override {
    return with_room([&] { return real_.open(path, mode); });
  }
  Result<std::vector<DirectoryEntry>> list(const std::string& path) override {
    return with_room([&] { return real_.list(path); });
  }
  Status sync_directory(const std::string& path) override {
    return with_room([&] { return real_.sync_directory(path); });
  }
  Status sync_everything(const std::string& path) override {
    return with_room([&] { return real_.sync_everything(path); });
  }
  Result<FileStatus> status(const std::string& path) override { return real_.status(path); }
  Status make_directory(const std::string& path) override { return real_.make_directory(path); }
  Status rename(const std::string& from, const std::string& to) override {
    return real_.rename(from, to);
  }
  Status remove(const std::string& path) override { return real_.remove(path); }
  Result<DiskSpace> space(const std::string& path) override { return real_.space(path); }
};

FileCache::FileCache(FileSystem& file_system, size_t max_open_files)
    : file_system_(file_system), shedding_(std::make_unique<SheddingFileSystem>(*this)),
      max_open_files_(max_open_files) {}

void FileCache::admit(CachedFile& file, std::shared_ptr<File> opened) {
  // Declared first, so that it is closed outside the locks.
  std::shared_ptr<File> evicted;
  const std::lock_guard lock(mutex_);
  // A file used since the last pass gets a second chance, which costs a hit no shared lock.
  for (size_t chances = open_files_.size(); open_files_.size() >= max_open_files_; --chances) {
    CachedFile& oldest = *open_files_.front();
    const std::lock_guard file_lock(oldest.mutex_);
    if (std::exchange(oldest.was_used_, false) && chances > 0) {
      open_files_.splice(open_files_.end(), open_files_, open_files_.begin());
    } else {
      evicted = std::move(oldest.file_);
      oldest.place_.reset();
      open_files_.pop_front();
    }
  }
  const std::lock_guard file_lock(file.mutex_);
  if (!file.place_ && !file.is_retired_) {
    file.file_ = std::move(opened);
    file.place_ = open_files_.insert(open_files_.end(), &file);
  }
}

void FileCache::evict(CachedFile& file) {
  std::shared_ptr<File> evicted;
  const std::lock_guard lock(mutex_);
  const std::lock_guard file_lock(file.mutex_);
  file.is_retired_ = true;
  evicted = std::move(file.file_);
  if (const auto place = std::exchange(file.place_, std::nullopt)) {
    open_files_.erase(*place);
  }
}

void FileCache::shed() {
  const std::lock_guard lock(mutex_);
  for (size_t count = (open_files_.size() + 1) / 2; count > 0; --count) {
    CachedFile& oldest = *open_files_.front();
    const std::lock_guard file_lock(oldest.mutex_);
    oldest.file_.reset();
    oldest.place_.reset();
    open_files_.pop_front();
  }
}

std::string CachedFile::path() const {
  const std::lock_guard lock(mutex_);
  return path_;
}

Status CachedFile::rename(std::string new_path) {
  const std::lock_guard lock(mutex_);
  BECK_TRY(cache_.file_system().rename(path_, new_path));
  path_ = std::move(new_path);
  return {};
}

Result<std::shared_ptr<File>> CachedFile::open() {
  auto file = try_open();
  if (file || !is_out_of_descriptors(file.error())) {
    return file;
  }
  cache_.shed();
  return try_open();
}

Result<std::shared_ptr<File>> CachedFile::try_open() {
  std::unique_lock lock(mutex_);
  if (file_) {
    was_used_ = true;
    return file_;
  }
  if (is_retired_) {
    return Error{ErrorCode::not_leader_or_follower, path_ + " has been removed",
                 StorageFault::segment_retired};
  }
  // Shedding takes this file's lock, so that is left to open().
  BECK_ASSIGN(auto opened, cache_.file_system_.open(path_, OpenMode::update));
  lock.unlock();
  cache_.admit(*this, opened);
  return opened;
}

void CachedFile::retire() {
  cache_.evict(*this);
}

bool is_retired(const Error& error) {
  return error.is(StorageFault::segment_retired);
}

} // namespace beck::storage
