// Preloaded into a broker, beck's or Kafka's, this makes its disk slow or faulty.
//
// Each sync takes $FAULTY_SYNC_MICROSECONDS longer. Files in the folder $FAULTY_CALLS switch faults
// on while they exist:
//
//   hold          the syncs of paths that contain the file's text wait
//   fail          such syncs fail with EIO
//   no-syncfs     syncfs fails
//   no-sendfile   sendfile fails with EINVAL, as on a file system that lacks it
//   short-nowait  a read with RWF_NOWAIT gives 0, as it can on Linux 5.9 and 5.10
//
// Each sync that has succeeded adds its call and its path to the file "synced" there.

#include <cerrno>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <string>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a function's name.
#define REAL(function) reinterpret_cast<decltype(function)*>(dlsym(RTLD_NEXT, #function))

const char* const folder = std::getenv("FAULTY_CALLS");
const char* const delay = std::getenv("FAULTY_SYNC_MICROSECONDS");

bool is_on(const char* fault, const std::string& path = "") {
  std::string text;
  std::ifstream file(folder != nullptr ? fs::path(folder) / fault : "");
  return file && (!std::getline(file, text) || path.find(text) != std::string::npos);
}

int sync_with(const char* name, int (*call)(int), int descriptor) {
  if (delay != nullptr) {
    usleep(std::stoi(delay));
  }
  if (folder == nullptr) {
    return call(descriptor);
  }
  const std::string path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  while (is_on("hold", path)) {
    usleep(1000);
  }
  if (is_on("fail", path)) {
    errno = EIO;
    return -1;
  }
  const int outcome = call(descriptor);
  if (outcome == 0) {
    std::ofstream(fs::path(folder) / "synced", std::ios::app) << name + (' ' + path + '\n');
  }
  return outcome;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {

int fsync(int descriptor) {
  return sync_with("fsync", REAL(fsync), descriptor);
}

int fdatasync(int descriptor) {
  return sync_with("fdatasync", REAL(fdatasync), descriptor);
}

int syncfs(int descriptor) noexcept {
  if (folder != nullptr && is_on("no-syncfs")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return sync_with("syncfs", REAL(syncfs), descriptor);
}

ssize_t sendfile64(int socket, int file, off64_t* position, size_t count) noexcept {
  static auto* const real = REAL(sendfile64);
  if (folder != nullptr && is_on("no-sendfile")) {
    errno = EINVAL;
    return -1;
  }
  return real(socket, file, position, count);
}

ssize_t preadv64v2(int file, const iovec* parts, int count, off64_t position, int flags) {
  static auto* const real = REAL(preadv64v2);
  if (folder != nullptr && (flags & RWF_NOWAIT) != 0 && is_on("short-nowait")) {
    return 0;
  }
  return real(file, parts, count, position, flags);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
