// Preloaded into a node, this journals how to undo each change to a file or a directory, and which
// changes each completed sync covered, so that disk.py can cut the node's power. The journal is
// $DISK_JOURNAL/journal, and whatever the node removes is kept beside it, named by its inode.
//
//   data FILE POSITION LENGTH OLD_SIZE OLD_BYTES .    a write or, with no length, a truncation
//   name DIRECTORY NAME DIRECTORY NAME REPLACED .     a creation, a removal or a renaming
//   sync FILE END .                                   it covered the journal's first END bytes
//
// Files and directories are inodes, and 0 stands for none or, in a sync, for all. A change is
// journalled before it is made, so the last of a killed process may not have been.

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <string>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

/// No sync reaches the real disk, whose power stays on. Each takes this long instead.
constexpr useconds_t sync_microseconds = 2000;

template <class Function> Function* in_libc(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a function's name.
#define REAL(function) in_libc<decltype(function)>(#function)

struct Journal {
  const fs::path folder = std::getenv("DISK_JOURNAL"); // NOLINT(concurrency-mt-unsafe)
  const int descriptor =
      REAL(open64)((folder / "journal").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  /// Held from an entry until its change is made, so that a sync covers all entries before it.
  std::mutex mutex;

  /// The newline comes first, to end an entry that a kill has cut short.
  void add(const std::string& entry) const {
    const std::string line = '\n' + entry + " .";
    if (write(descriptor, line.data(), line.size()) != std::ssize(line)) {
      std::abort();
    }
  }
};

/// Never destroyed, since threads may write while the process exits.
Journal& journal() {
  static Journal& only = *new Journal;
  return only;
}

std::string inode_of(const fs::path& path) {
  struct stat details{};
  return std::to_string(lstat(path.c_str(), &details) == 0 ? details.st_ino : 0);
}

bool is_there(const fs::path& path) {
  return inode_of(path) != "0";
}

std::string entry_of(const fs::path& path) {
  return path.empty() ? "0 -" : inode_of(path.parent_path()) + ' ' + path.filename().string();
}

void note_name(const fs::path& from, const fs::path& to) {
  journal().add("name " + entry_of(from) + ' ' + entry_of(to) + ' ' + inode_of(to));
}

/// The bytes from `position` to `end` are about to change.
void note_data(int descriptor, off64_t position, size_t length, off64_t end) {
  struct stat details{};
  if (fstat(descriptor, &details) != 0 || !S_ISREG(details.st_mode)) {
    return;
  }
  std::string old(std::max<off64_t>(std::min(end, details.st_size) - position, 0), '\0');
  if (pread(descriptor, old.data(), old.size(), position) != std::ssize(old)) {
    std::abort();
  }
  std::string entry = "data";
  for (const auto number : std::initializer_list<uint64_t>{details.st_ino, uint64_t(position),
                                                           length, uint64_t(details.st_size)}) {
    entry += ' ' + std::to_string(number);
  }
  entry += " x";
  for (const unsigned char byte : old) {
    entry += "0123456789abcdef"[byte / 16];
    entry += "0123456789abcdef"[byte % 16];
  }
  journal().add(entry);
}

int note_sync(int descriptor, bool covers_all) {
  struct stat details{};
  if (fstat(descriptor, &details) != 0) {
    return -1;
  }
  std::unique_lock lock(journal().mutex);
  const off64_t end = lseek(journal().descriptor, 0, SEEK_END);
  lock.unlock();
  usleep(sync_microseconds);
  lock.lock();
  journal().add("sync " + std::to_string(covers_all ? 0 : details.st_ino) + ' ' +
                std::to_string(end));
  return 0;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const std::lock_guard lock(journal().mutex);
  if ((flags & O_CREAT) != 0 && !is_there(path)) {
    note_name({}, path);
  }
  const int descriptor = REAL(open64)(path, flags & ~O_TRUNC, mode);
  if (descriptor >= 0 && (flags & O_TRUNC) != 0) {
    note_data(descriptor, 0, 0, INT64_MAX);
    REAL(ftruncate64)(descriptor, 0);
  }
  return descriptor;
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t length, off64_t position) {
  static auto* const real = REAL(pwrite64);
  const std::lock_guard lock(journal().mutex);
  note_data(descriptor, position, length, position + static_cast<off64_t>(length));
  return real(descriptor, bytes, length, position);
}

int ftruncate64(int descriptor, off64_t size) noexcept {
  const std::lock_guard lock(journal().mutex);
  note_data(descriptor, size, 0, INT64_MAX);
  return REAL(ftruncate64)(descriptor, size);
}

int mkdir(const char* path, mode_t mode) noexcept {
  const std::lock_guard lock(journal().mutex);
  if (!is_there(path)) {
    note_name({}, path);
  }
  return REAL(mkdir)(path, mode);
}

int rename(const char* from, const char* to) noexcept {
  const std::lock_guard lock(journal().mutex);
  if (is_there(from)) {
    // This fails if the name is new.
    std::ignore = ::linkat(AT_FDCWD, to, AT_FDCWD, (journal().folder / inode_of(to)).c_str(), 0);
    note_name(from, to);
  }
  return REAL(rename)(from, to);
}

// Only `beck backup` calls these two. A node that did would make changes that cannot be undone.
int link(const char* /*from*/, const char* /*to*/) noexcept {
  std::abort();
}

int renameat2(int /*from_folder*/, const char* /*from*/, int /*to_folder*/, const char* /*to*/,
              unsigned /*flags*/) noexcept {
  std::abort();
}

int remove(const char* path) noexcept {
  const std::lock_guard lock(journal().mutex);
  std::error_code error;
  if (!is_there(path) || (fs::is_directory(path, error) && !fs::is_empty(path, error))) {
    return REAL(remove)(path); // For its errno.
  }
  const fs::path kept = journal().folder / inode_of(path);
  journal().add("name " + entry_of(path) + ' ' + entry_of(kept) + " 0");
  return REAL(rename)(path, kept.c_str());
}

int fsync(int descriptor) {
  return note_sync(descriptor, false);
}

int fdatasync(int descriptor) {
  return note_sync(descriptor, false);
}

int syncfs(int descriptor) noexcept {
  return note_sync(descriptor, true);
}

} // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
