#include "storage/file_cache.h"

namespace beck::storage {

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

Result<std::shared_ptr<File>> CachedFile::open() {
  std::unique_lock lock(mutex_);
  if (file_) {
    was_used_ = true;
    return file_;
  }
  if (is_retired_) {
    return failure(ErrorCode::not_leader_or_follower, "{} has been removed", path_);
  }
  BECK_ASSIGN(auto opened, cache_.file_system().open(path_, OpenMode::write));
  lock.unlock();
  cache_.admit(*this, opened);
  return opened;
}

void CachedFile::retire() {
  cache_.evict(*this);
}

} // namespace beck::storage
