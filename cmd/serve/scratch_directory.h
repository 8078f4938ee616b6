#pragma once

#include "base/file_system.h"
#include "base/logging.h"

#include <cerrno>
#include <cstdlib>

namespace beck::cmd {

/// The data directory of --ephemeral, which goes with this object.
class ScratchDirectory {
public:
  ScratchDirectory() = default;
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    if (const Status gone = path_.empty() ? Status() : local_file_system().remove_tree(path_);
        !gone) {
      log_warning("{}", gone.error().message);
    }
  }

  Result<std::string> create() {
    const char* chosen = std::getenv("TMPDIR");
    const char* parent = chosen != nullptr && chosen[0] != '\0' ? chosen : "/tmp";
    std::string path = fmt::format("{}/beck-XXXXXX", parent);
    if (mkdtemp(path.data()) == nullptr) {
      return failure("cannot create a directory in {} ({}); set TMPDIR to another", parent,
                     describe_errno(errno));
    }
    return path_ = path;
  }

private:
  std::string path_;
};

} // namespace beck::cmd
