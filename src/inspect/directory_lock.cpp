#include "inspect/directory_lock.h"

#include "base/logging.h"
#include "storage/file_names.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::inspect {
namespace {

std::string lock_path(const std::string& directory) {
  return directory + "/.lock";
}

void hand_over(const std::string& directory, const struct stat& owner, bool is_top) {
  const auto entries = local_file_system().list(directory);
  for (const DirectoryEntry& entry : entries ? *entries : std::vector<DirectoryEntry>()) {
    const std::string path = directory + '/' + entry.name;
    struct stat details{};
    if (::lstat(path.c_str(), &details) != 0) {
      continue;
    }
    const bool is_partition =
        is_top && S_ISDIR(details.st_mode) && storage::parse_partition_directory(entry.name);
    const bool is_plain = S_ISREG(details.st_mode) && details.st_nlink == 1;
    if (details.st_uid == 0 && (is_partition || is_plain) &&
        ::lchown(path.c_str(), owner.st_uid, owner.st_gid) != 0) {
      log_warning("cannot give {} to the directory's owner ({})", path, describe_errno(errno));
    }
    if (is_partition) {
      hand_over(path, owner, false);
    }
  }
}

} // namespace

bool is_in_use(const std::string& directory) {
  const auto file = local_file_system().open(lock_path(directory), OpenMode::read);
  struct flock whole_file{};
  whole_file.l_type = F_WRLCK;
  return file && ::fcntl((*file)->descriptor(), F_OFD_GETLK, &whole_file) == 0 &&
         whole_file.l_type != F_UNLCK;
}

Result<DirectoryLock> DirectoryLock::take(const std::vector<std::string>& directories) {
  DirectoryLock lock;
  for (const std::string& directory : directories) {
    BECK_ASSIGN(auto file, local_file_system().open(lock_path(directory), OpenMode::write));
    BECK_ASSIGN(const bool is_ours, file->try_lock());
    if (!is_ours) {
      return failure("{} is in use; stop its broker first", directory);
    }
    lock.locks_.emplace_back(directory, std::move(file));
  }
  return lock;
}

DirectoryLock::~DirectoryLock() {
  for (const auto& [directory, file] : locks_) {
    struct stat owner{};
    if (::geteuid() == 0 && ::stat(directory.c_str(), &owner) == 0 && owner.st_uid != 0) {
      hand_over(directory, owner, true);
    }
  }
}

} // namespace beck::inspect
