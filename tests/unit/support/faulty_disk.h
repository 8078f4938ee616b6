#pragma once

#include "base/file_system.h"

#include <atomic>
#include <cerrno>
#include <mutex>

namespace beck::test {

/// The real file system, with faults that a test switches on from any thread.
class FaultyDisk final : public FileSystem {
public:
  /// A write stores half of its bytes and fails.
  std::atomic<bool> is_full = false;
  /// It is full too once it has taken this many writes.
  std::atomic<int64_t> writes_left = INT64_MAX;
  /// Nothing is in the page cache.
  std::atomic<bool> is_cold = false;
  /// Syncing a file waits while the test holds this.
  std::mutex sync_gate;
  /// Runs once, after the next attempt to remove something. Set it while nothing else does.
  Task after_removal;

  Result<std::shared_ptr<File>> open(const std::string& path, OpenMode mode) override {
    BECK_ASSIGN(auto file, real_.open(path, mode));
    return std::make_shared<FaultyFile>(*this, std::move(file));
  }
  Result<FileStatus> status(const std::string& path) override { return real_.status(path); }
  Result<std::vector<DirectoryEntry>> list(const std::string& path) override {
    return real_.list(path);
  }
  Status make_directory(const std::string& path) override { return real_.make_directory(path); }
  Status rename(const std::string& from, const std::string& to) override {
    return real_.rename(from, to);
  }
  Status remove(const std::string& path) override {
    Status removed = real_.remove(path);
    if (after_removal) {
      std::exchange(after_removal, {})();
    }
    return removed;
  }
  Status sync_directory(const std::string& path) override { return real_.sync_directory(path); }
  Status sync_everything(const std::string& path) override { return real_.sync_everything(path); }
  Result<DiskSpace> space(const std::string& path) override { return real_.space(path); }

private:
  class FaultyFile final : public File {
  public:
    FaultyFile(FaultyDisk& disk, std::shared_ptr<File> real)
        : disk_(disk), real_(std::move(real)) {}

    Result<size_t> read_at(int64_t position, MutableBytes target, Wait wait) const override {
      if (disk_.is_cold && wait == Wait::never) {
        return Error{ErrorCode::kafka_storage_error, "not cached", std::errc(EAGAIN)};
      }
      return real_->read_at(position, target, wait);
    }
    Status write_at(int64_t position, ByteView bytes) override {
      if (!disk_.is_full && disk_.writes_left-- > 0) {
        return real_->write_at(position, bytes);
      }
      BECK_TRY(real_->write_at(position, bytes.substr(0, bytes.size() / 2)));
      return Error{ErrorCode::kafka_storage_error, "the test's disk is full", std::errc(ENOSPC)};
    }
    Status sync() override {
      const std::lock_guard gate(disk_.sync_gate);
      return real_->sync();
    }
    bool is_cached(int64_t position, int64_t length) const override {
      return !disk_.is_cold && real_->is_cached(position, length);
    }
    Result<int64_t> size() const override { return real_->size(); }
    Status truncate(int64_t size) override { return real_->truncate(size); }
    Result<bool> try_lock() override { return real_->try_lock(); }
    void prefetch(int64_t position, int64_t length) const override {
      real_->prefetch(position, length);
    }
    int descriptor() const override { return real_->descriptor(); }

  private:
    FaultyDisk& disk_;
    std::shared_ptr<File> real_;
  };

  FileSystem& real_ = local_file_system();
};

} // namespace beck::test
