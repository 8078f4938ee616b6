#include "pipeline/backup/backup_directory.h"

#include "inspect/stored_log.h"
#include "protocol/topic_name.h"
#include "storage/file_names.h"
#include "storage/flush.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::pipeline {
namespace {

std::string hidden_beside(const std::string& path, std::string_view ending) {
  return fmt::format("{}/.{}.{}", parent_of(path), file_name_of(path), ending);
}

/// Whether a file at the top is one that a broker or a backup writes.
bool is_data_directory_file(std::string_view name) {
  return name == ".lock" || name == ".kafka_cleanshutdown" || name == "meta.properties" ||
         name == inspect::BackupManifest::file_name || name == storage::led_epochs_name ||
         name.ends_with("checkpoint") || name.ends_with("checkpoint.tmp");
}

/// "orders-2.RANDOM-delete", which a broker had yet to remove.
bool is_deleted_partition(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.ends_with("-delete") && dot != std::string_view::npos &&
         storage::parse_partition_directory(name.substr(0, dot));
}

/// A broker that has served the backup may have taken records, which the next run would drop.
Status check_replica(const inspect::Survey& survey, const inspect::Replica& replica,
                     const inspect::BackupManifest& manifest) {
  if (replica.is_metadata_log() || protocol::is_internal_topic(replica.name.topic)) {
    return {};
  }
  const auto topic = manifest.topics.find(replica.name.topic);
  const bool is_known = topic != manifest.topics.end() &&
                        replica.name.partition < std::ssize(topic->second.partitions);
  if (!is_known && replica.topic == nullptr) {
    return failure("{} is no part of a backup, and would be lost", replica.path);
  }
  BECK_ASSIGN(const auto log, inspect::StoredLog::open(survey, replica));
  const inspect::BackedUpPartition expected =
      is_known ? topic->second.partitions[replica.name.partition]
               : inspect::BackedUpPartition{log.start_offset(), log.start_offset()};
  if (log.end_offset() > expected.end) {
    return failure("{} has records that a client has written since the last backup", replica.name);
  }
  if (log.end_offset() < expected.end || log.start_offset() > expected.start) {
    return failure("{} has lost records since the last backup; see 'beck verify'", replica.name);
  }
  return {};
}

} // namespace

BackupDirectory::BackupDirectory(const std::string& path)
    : path_(path), next_path_(hidden_beside(path, "beck-next")),
      displaced_path_(hidden_beside(path, "beck-last")) {}

BackupDirectory::~BackupDirectory() {
  if (locks_.size() > 1) {
    static_cast<void>(local_file_system().remove_tree(next_path_));
  }
}

Result<std::unique_ptr<BackupDirectory>> BackupDirectory::open(const std::string& path) {
  FileSystem& files = local_file_system();
  BECK_TRY(files.make_directory(path));
  std::unique_ptr<BackupDirectory> directory(new BackupDirectory(real_path(path)));
  // It replaces only an empty directory.
  static_cast<void>(files.rename(directory->displaced_path_, directory->path_));
  BECK_ASSIGN(const auto entries, files.list(directory->path_));
  BECK_ASSIGN(auto manifest, inspect::BackupManifest::read(directory->path_));
  if (!manifest &&
      std::ranges::any_of(entries, [](const auto& each) { return each.name != ".lock"; })) {
    return failure("{} is neither empty nor a backup; name a new directory", path);
  }
  auto lock = inspect::DirectoryLock::take({directory->path_});
  if (!lock && inspect::is_in_use(directory->path_)) {
    return failure("{} is in use by a broker or by another backup", path);
  }
  BECK_TRY(lock);
  directory->locks_.push_back(*std::move(lock));
  if (manifest) {
    directory->last_ = *std::move(manifest);
    if (const Status unchanged = directory->check_last(); !unchanged) {
      return failure("{} cannot be brought up to date, and is left as it is: {}. Back up into a "
                     "new directory",
                     path, unchanged.error().message);
    }
  }
  BECK_TRY(directory->make_next());
  return directory;
}

Status BackupDirectory::check_last() {
  BECK_ASSIGN(const inspect::Survey survey, inspect::Survey::take({path_}, true));
  was_closed_cleanly_ = survey.directories.front().was_closed_cleanly;
  std::set<TopicPartition> present;
  for (const inspect::Replica& replica : survey.replicas) {
    BECK_TRY(check_replica(survey, replica, last_));
    present.insert(replica.name);
  }
  for (const auto& [name, topic] : last_.topics) {
    for (int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      if (!present.contains({name, index})) {
        return failure("{}-{} is missing", name, index);
      }
    }
  }
  return {};
}

Status BackupDirectory::make_next() {
  FileSystem& files = local_file_system();
  BECK_ASSIGN(const FileStatus own, files.status(path_));
  BECK_ASSIGN(const FileStatus parent, files.status(parent_of(path_)));
  if (own.device != parent.device || path_ == "/") {
    return failure("{0} is a mount point, which cannot be replaced in one step; name a directory "
                   "in it, such as {0}/kafka",
                   path_);
  }
  BECK_TRY(files.remove_tree(next_path_));
  BECK_TRY(files.remove_tree(displaced_path_));
  if (const Status made = files.make_directory(next_path_); !made) {
    return made.error().within("a backup is built beside its directory");
  }
  // The lock goes along when the two are exchanged.
  BECK_ASSIGN(auto lock, inspect::DirectoryLock::take({next_path_}));
  locks_.push_back(std::move(lock));
  if (struct stat last{}; ::stat(path_.c_str(), &last) == 0) {
    ::chmod(next_path_.c_str(), last.st_mode);
    [[maybe_unused]] const int only_root_may =
        ::chown(next_path_.c_str(), last.st_uid, last.st_gid);
  }
  // What a user has put there stays.
  BECK_ASSIGN(const auto entries, files.list(path_));
  for (const DirectoryEntry& entry : entries) {
    if (entry.is_directory && !storage::parse_partition_directory(entry.name) &&
        !is_deleted_partition(entry.name)) {
      return failure("{}/{} is no part of a backup, and would be lost; move it out", path_,
                     entry.name);
    }
    if (!entry.is_directory && !is_data_directory_file(entry.name)) {
      BECK_TRY(link_file(path_ + '/' + entry.name, next_path_ + '/' + entry.name));
    }
  }
  return {};
}

Status BackupDirectory::publish() {
  FileSystem& files = local_file_system();
  std::vector<storage::Flush> flushes = {
      {.file_system = &files, .directory = next_path_, .syncs_names = true}};
  for (size_t index = 0; index < flushes.size(); ++index) {
    const std::string directory = flushes[index].directory;
    BECK_ASSIGN(const auto entries, files.list(directory));
    for (const DirectoryEntry& entry : entries) {
      const std::string path = directory + '/' + entry.name;
      if (entry.is_directory) {
        flushes.push_back({.file_system = &files, .directory = path, .syncs_names = true});
      } else if (entry.name != ".lock") {
        flushes[index].files.insert(path);
      }
    }
  }
  for (const Status& flushed : storage::run_flushes(flushes)) {
    BECK_TRY(flushed);
  }
  if (::renameat2(AT_FDCWD, next_path_.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) != 0) {
    if (errno != EINVAL && errno != ENOSYS) {
      return failure("cannot put the new backup in the place of {}: {}", path_,
                     describe_errno(errno));
    }
    // NFS has no exchange.
    BECK_TRY(files.rename(path_, displaced_path_));
    BECK_TRY(files.rename(next_path_, path_));
    BECK_TRY(files.rename(displaced_path_, next_path_));
  }
  return files.sync_directory(parent_of(path_));
}

Status link_file(const std::string& from, const std::string& to) {
  std::error_code error;
  if (::link(from.c_str(), to.c_str()) != 0) {
    std::filesystem::copy_file(from, to, error);
  }
  return error ? failure("cannot copy {} to {}: {}", from, to, describe_errno(error.value()))
               : Status();
}

} // namespace beck::pipeline
