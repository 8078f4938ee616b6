#pragma once

#include "base/file_system.h"

namespace beck::inspect {

/// Whether a broker, beck or Kafka, or a repair has the directory locked. Asking takes no lock.
bool is_in_use(const std::string& directory);

/// The right to change data directories, for as long as this exists. No broker starts meanwhile.
class DirectoryLock {
public:
  /// Fails if one of them is in use.
  static Result<DirectoryLock> take(const std::vector<std::string>& directories);

  DirectoryLock(DirectoryLock&&) = default;
  /// If root has made files in another user's directory, it hands them over: the broker must be
  /// able to write to them.
  ~DirectoryLock();

private:
  DirectoryLock() = default;

  std::vector<std::pair<std::string, std::shared_ptr<File>>> locks_;
};

} // namespace beck::inspect
