#include "base/descriptor.h"
#include "base/unsynced_file_system.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

namespace beck {
namespace {

Error last_error(std::string_view action, std::string_view path) {
  const int code = errno;
  return {ErrorCode::kafka_storage_error,
          fmt::format("cannot {} {} ({})", action, path, describe_errno(code)), std::errc(code)};
}

Status check(int outcome, std::string_view action, std::string_view path) {
  return outcome == 0 ? Status() : last_error(action, path);
}

class LocalFile final : public File {
public:
  LocalFile(Descriptor descriptor, std::string path, bool syncs)
      : descriptor_(std::move(descriptor)), path_(std::move(path)), syncs_(syncs) {}

  Result<size_t> read_at(int64_t position, MutableBytes target, Wait wait) const override {
    size_t done = 0;
    while (done < target.size()) {
      const MutableBytes rest = target.subspan(done);
      const iovec part{rest.data(), rest.size()};
      ssize_t count =
          ::preadv2(descriptor(), &part, 1, position, wait == Wait::never ? RWF_NOWAIT : 0);
      if (count < 0 && errno == EOPNOTSUPP) {
        count = ::pread(descriptor(), rest.data(), rest.size(), position);
      }
      if (count < 0 && errno == ESPIPE) {
        count = ::read(descriptor(), rest.data(), rest.size());
      }
      // Linux 5.9 and 5.10 can give 0 before the end of the file. A read that waits will tell.
      if (count == 0 && wait == Wait::never) {
        errno = EAGAIN;
        return last_error("read", path_);
      }
      if (count == 0) {
        break;
      }
      if (count > 0) {
        done += count;
        position += count;
      } else if (errno != EINTR) {
        return last_error("read", path_);
      }
    }
    return done;
  }

  Status write_at(int64_t position, ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::pwrite(descriptor(), bytes.data(), bytes.size(), position);
      if (count >= 0) {
        bytes.remove_prefix(count);
        position += count;
      } else if (errno != EINTR) {
        return last_error("write", path_);
      }
    }
    return {};
  }

  Result<int64_t> size() const override {
    struct stat details{};
    BECK_TRY(check(::fstat(descriptor(), &details), "examine", path_));
    return details.st_size;
  }

  Status truncate(int64_t size) override {
    return check(::ftruncate(descriptor(), size), "truncate", path_);
  }

  void reserve(int64_t size) override {
    if (syncs_) {
      ::fallocate(descriptor(), FALLOC_FL_KEEP_SIZE, 0, size);
    }
  }

  Status sync() override { return check(syncs_ ? ::fdatasync(descriptor()) : 0, "sync", path_); }

  Status check_writeback() override {
    return check(syncs_ ? ::sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE) : 0,
                 "sync", path_);
  }

  Result<bool> try_lock() override {
    struct flock whole_file{};
    whole_file.l_type = F_WRLCK;
    // This kind conflicts with Java's, and is not lost when another descriptor is closed.
    if (::fcntl(descriptor(), F_OFD_SETLK, &whole_file) == 0) {
      return true;
    }
    if (errno == EAGAIN || errno == EACCES) {
      return false;
    }
    return last_error("lock", path_);
  }

  bool is_cached(int64_t position, int64_t length) const override {
    return length == 0 || (is_byte_cached(position) && is_byte_cached(position + length - 1));
  }

  void prefetch(int64_t position, int64_t length) const override {
    ::posix_fadvise(descriptor(), position, length, POSIX_FADV_WILLNEED);
    // The advice only starts the reads. Touching the range waits for them.
    constexpr int64_t stride = 64 * kibibyte;
    char byte = 0;
    for (int64_t done = 0; done < length + stride; done += stride) {
      if (::pread(descriptor(), &byte, 1, position + std::min(done, length - 1)) != 1) {
        return;
      }
    }
  }

  int descriptor() const override { return descriptor_.number(); }

private:
  bool is_byte_cached(int64_t position) const {
    char byte = 0;
    const iovec target{&byte, 1};
    const ssize_t count = ::preadv2(descriptor(), &target, 1, position, RWF_NOWAIT);
    return count > 0 || (count < 0 && errno != EAGAIN);
  }

  Descriptor descriptor_;
  std::string path_;
  bool syncs_;
};

class LocalFileSystem final : public FileSystem {
public:
  explicit LocalFileSystem(bool syncs) : syncs_(syncs) {}

  Result<std::shared_ptr<File>> open(const std::string& path, OpenMode mode) override {
    int flags = O_CLOEXEC | (mode == OpenMode::read ? O_RDONLY : O_RDWR);
    flags |= mode == OpenMode::write || mode == OpenMode::replace ? O_CREAT : 0;
    flags |= mode == OpenMode::replace ? O_TRUNC : 0;
    Descriptor descriptor(::open(path.c_str(), flags, S_IRUSR | S_IWUSR));
    if (!descriptor) {
      return last_error("open", path);
    }
    return std::make_shared<LocalFile>(std::move(descriptor), path, syncs_);
  }

  Result<FileStatus> status(const std::string& path) override {
    struct stat details{};
    BECK_TRY(check(::stat(path.c_str(), &details), "examine", path));
    return FileStatus{details.st_size,
                      details.st_mtim.tv_sec * 1000 + details.st_mtim.tv_nsec / 1'000'000,
                      S_ISDIR(details.st_mode), details.st_dev};
  }

  Result<std::vector<DirectoryEntry>> list(const std::string& directory) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
    if (!stream) {
      return last_error("list", directory);
    }
    std::vector<DirectoryEntry> entries;
    while (true) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (entry == nullptr) {
        BECK_TRY(check(errno, "list", directory));
        break;
      }
      if (const std::string_view name = entry->d_name; name != "." && name != "..") {
        entries.push_back({std::string(name), is_directory(directory, *entry)});
      }
    }
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
  }

  Status make_directory(const std::string& path) override {
    int outcome = ::mkdir(path.c_str(), S_IRWXU);
    if (outcome != 0 && errno == ENOENT && parent_of(path) != path) {
      BECK_TRY(make_directory(parent_of(path)));
      outcome = ::mkdir(path.c_str(), S_IRWXU);
    }
    return check(outcome != 0 && errno == EEXIST ? 0 : outcome, "create the directory", path);
  }

  Status rename(const std::string& from, const std::string& to) override {
    return check(std::rename(from.c_str(), to.c_str()), "rename", from);
  }

  Status remove(const std::string& path) override {
    const int outcome = std::remove(path.c_str());
    return check(outcome != 0 && errno == ENOENT ? 0 : outcome, "remove", path);
  }

  Status sync_directory(const std::string& path) override {
    const Descriptor directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return syncs_ ? check(directory ? ::fsync(directory.number()) : -1, "sync", path) : Status();
  }

  Status sync_everything(const std::string& path) override {
    const Descriptor anything(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!syncs_) {
      return {};
    }
    // FUSE reports success without asking its server to sync.
    if (struct statfs details{}; anything && ::fstatfs(anything.number(), &details) == 0 &&
                                 details.f_type == FUSE_SUPER_MAGIC) {
      errno = EOPNOTSUPP;
      return last_error("sync the file system of", path);
    }
    return check(anything ? ::syncfs(anything.number()) : -1, "sync", path);
  }

  Result<DiskSpace> space(const std::string& path) override {
    struct statvfs details{};
    BECK_TRY(check(::statvfs(path.c_str(), &details), "measure", path));
    return DiskSpace{static_cast<int64_t>(details.f_blocks * details.f_frsize),
                     static_cast<int64_t>(details.f_bavail * details.f_frsize)};
  }

private:
  bool is_directory(const std::string& directory, const dirent& entry) {
    if (entry.d_type != DT_UNKNOWN && entry.d_type != DT_LNK) {
      return entry.d_type == DT_DIR;
    }
    const auto target = status(directory + '/' + entry.d_name);
    return target && target->is_directory;
  }

  bool syncs_;
};

} // namespace

FileSystem& local_file_system() {
  static LocalFileSystem file_system(true);
  return file_system;
}

FileSystem& unsynced_file_system() {
  static LocalFileSystem file_system(false);
  return file_system;
}

} // namespace beck
