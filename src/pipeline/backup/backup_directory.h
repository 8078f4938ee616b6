#pragma once

#include "inspect/backup_manifest.h"
#include "inspect/directory_lock.h"

namespace beck::pipeline {

/// A backup's directory while a run brings it up to date. The run builds the next backup in a
/// hidden directory beside it, with hard links to the segments that stay, and then exchanges the
/// two. So no file of the last backup is ever changed, and the path always leads to a whole backup.
class BackupDirectory {
public:
  /// Locks the directory, which may be missing or empty. Fails if it holds anything but a backup as
  /// the last run has left it.
  static Result<std::unique_ptr<BackupDirectory>> open(const std::string& path);
  /// Removes the hidden directory: the unfinished backup, or after publish() the last one.
  ~BackupDirectory();

  const std::string& path() const { return path_; }
  const std::string& next_path() const { return next_path_; }
  /// Empty before the first run.
  const inspect::BackupManifest& last() const { return last_; }
  /// False if a broker has been killed while it served the backup.
  bool was_closed_cleanly() const { return was_closed_cleanly_; }

  /// Fsyncs the next backup, and puts it in the place of the last.
  Status publish();

private:
  explicit BackupDirectory(const std::string& path);

  Status check_last();
  Status make_next();

  const std::string path_;
  const std::string next_path_;
  /// Where the last backup is for a moment, on a file system that cannot exchange two names.
  const std::string displaced_path_;
  inspect::BackupManifest last_;
  bool was_closed_cleanly_ = true;
  std::vector<inspect::DirectoryLock> locks_;
};

/// Gives a file a second name, or copies it on a file system that has no hard links.
Status link_file(const std::string& from, const std::string& to);

} // namespace beck::pipeline
