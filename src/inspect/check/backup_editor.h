#pragma once

#include "inspect/survey.h"

namespace beck::inspect {

/// Changes files, at the top of a data directory or in a partition's, and first saves what they
/// held. Each change is durable on return. A file that is missing has nothing to save.
class BackupEditor {
public:
  /// All three outlive it.
  BackupEditor(FileSystem& files, const Survey& survey,
               const Callback<void(const std::string&)>& on_saved)
      : files_(files), survey_(survey), on_saved_(on_saved) {}

  FileSystem& files() const { return files_; }

  Status remove(const std::string& path);
  Status replace(const std::string& path, ByteView contents);
  /// Saves the bytes from `position` on, and cuts them off.
  Status truncate(const std::string& path, int64_t position);

private:
  bool is_at_top(const std::string& path) const;
  Status save_copy(const std::string& path);

  FileSystem& files_;
  const Survey& survey_;
  const Callback<void(const std::string&)>& on_saved_;
};

} // namespace beck::inspect
