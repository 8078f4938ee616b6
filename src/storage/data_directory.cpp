#include "storage/data_directory.h"

#include "base/logging.h"
#include "base/text.h"
#include "protocol/topic_name.h"
#include "storage/clean_marker.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "storage/start_offset.h"

#include <filesystem>

namespace beck::storage {
namespace {

constexpr std::pair<std::string_view, OffsetCheckpoint Checkpoints::*> checkpoint_files[] = {
    {recovery_points_name, &Checkpoints::recovery_points},
    {start_offsets_name, &Checkpoints::start_offsets},
    {high_watermarks_name, &Checkpoints::high_watermarks},
    {first_dirty_offsets_name, &Checkpoints::first_dirty_offsets},
};

Offset offset_or_zero(const OffsetCheckpoint& offsets, const TopicPartition& name) {
  const auto found = offsets.find(name);
  return found == offsets.end() ? Offset(0) : found->second;
}

} // namespace

void Checkpoints::copy_from(const Checkpoints& other, const TopicPartition& name) {
  for (const auto& [file_name, member] : checkpoint_files) {
    if (const auto found = (other.*member).find(name); found != (other.*member).end()) {
      (this->*member).insert(*found);
    }
  }
}

Result<std::unique_ptr<DataDirectory>>
DataDirectory::lock(FileSystem& file_system, std::string path, size_t max_open_files) {
  std::unique_ptr<DataDirectory> directory(
      new DataDirectory(file_system, std::move(path), max_open_files));
  const Status made = file_system.make_directory(directory->path_);
  const auto lock =
      made ? file_system.open(directory->path_of(".lock"), OpenMode::write) : made.error();
  if (!lock) {
    return failure("cannot write to the data directory {} ({}); choose another with --data-dir",
                   directory->path_, describe_errno(lock.error().error_number()));
  }
  directory->lock_ = *lock;
  BECK_ASSIGN(const bool is_ours, directory->lock_->try_lock());
  if (!is_ours) {
    return failure("{} is in use by another broker; stop that, or choose another --data-dir",
                   directory->path_);
  }
  BECK_TRY(directory->read_last_run());
  return directory;
}

std::string DataDirectory::absolute_path() const {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(path_, error);
  return error ? path_ : absolute.string();
}

Status DataDirectory::read_last_run() {
  for (const auto& [name, member] : checkpoint_files) {
    BECK_ASSIGN(checkpoints_.*member, read_checkpoint(name));
  }
  knows_start_offsets_ = !lost_checkpoints_.contains(start_offsets_name);
  const auto marker = file_system().read_file(path_of(clean_marker_name));
  if (!marker) {
    return is_missing_file(marker.error()) ? Status() : marker.error();
  }
  was_closed_cleanly_ = !marker->empty();
  previous_broker_epoch_ = parse_clean_marker(trim(*marker)).value_or(BrokerEpoch());
  return {};
}

Status DataDirectory::mark_in_use() {
  if (!file_system().exists(path_of(clean_marker_name))) {
    return {};
  }
  BECK_TRY(file_system().remove(path_of(clean_marker_name)));
  return file_system().sync_directory(path_);
}

Result<OffsetCheckpoint> DataDirectory::read_checkpoint(std::string_view name) {
  const auto text = file_system().read_file(path_of(name));
  if (!text && !is_missing_file(text.error())) {
    return text.error();
  }
  // That file is always written, so that one which lacks a row differs from one that is lost.
  if (name == start_offsets_name && (!text || text->empty())) {
    lost_checkpoints_.insert(name);
  }
  auto offsets = parse_offset_checkpoint(text ? *text : "");
  if (!offsets) {
    log_warning("rebuilding {}: {}", path_of(name), offsets.error().message);
    lost_checkpoints_.insert(name);
    return OffsetCheckpoint();
  }
  return offsets;
}

Offset DataDirectory::checkpointed_high_watermark(const TopicPartition& name) const {
  const std::lock_guard lock(checkpoints_mutex_);
  return offset_or_zero(checkpoints_.high_watermarks, name);
}

LogHints DataDirectory::hints_for(const TopicPartition& name, bool is_only_replica) const {
  std::unique_lock lock(checkpoints_mutex_);
  LogHints hints{.was_closed_cleanly = was_closed_cleanly_,
                 .recovery_point = offset_or_zero(checkpoints_.recovery_points, name),
                 .start_offset = offset_or_zero(checkpoints_.start_offsets, name),
                 .first_dirty_offset = offset_or_zero(checkpoints_.first_dirty_offsets, name)};
  const bool has_rows = checkpoints_.recovery_points.contains(name);
  if (is_only_replica) {
    const Offset committed = offset_or_zero(checkpoints_.high_watermarks, name);
    // A clean stop writes the same into both, so one that is alone in being higher is damaged.
    hints.used_end = was_closed_cleanly_ && has_rows && checkpoints_.high_watermarks.contains(name)
                         ? std::min(hints.recovery_point, committed)
                         : std::max(hints.recovery_point, committed);
  }
  lock.unlock();
  hints.knows_start = has_rows && knows_start_offsets_;
  if (hints.start_offset == Offset(0) && !hints.knows_start) {
    hints.start_offset = read_start_offset(file_system(), path_of(to_string(name)));
  }
  return hints;
}

Result<std::vector<TopicPartition>> DataDirectory::list_partitions() const {
  BECK_ASSIGN(const auto entries, file_system().list(path_));
  std::vector<TopicPartition> partitions;
  for (const DirectoryEntry& entry : entries) {
    auto name = entry.is_directory ? parse_partition_directory(entry.name) : std::nullopt;
    if (name && name->topic != protocol::metadata_topic) {
      partitions.push_back(*std::move(name));
    }
  }
  return partitions;
}

Result<std::unique_ptr<Log>> DataDirectory::open_log(const TopicPartition& name, Uuid topic_id,
                                                     LeaderEpoch epoch, Log::Config config,
                                                     bool is_only_replica) {
  const std::string directory = path_of(to_string(name));
  const LogHints hints = hints_for(name, is_only_replica);
  auto status = file_system().status(directory);
  if (!status && is_missing_file(status.error()) &&
      std::max(hints.used_end, hints.recovery_point) > Offset(0)) {
    log_warning("{} had records up to offset {}, and is missing", directory,
                std::max(hints.used_end, hints.recovery_point));
    if (hints.used_end > Offset(0)) {
      BECK_TRY(file_system().make_directory(directory));
      status = FileStatus();
    }
  }
  if (status) {
    BECK_ASSIGN(const Uuid owner, read_topic_id(file_system(), directory));
    if (!owner.is_set()) {
      BECK_TRY(write_topic_id(file_system(), directory, topic_id));
    }
    if (!owner.is_set() || owner == topic_id) {
      BECK_ASSIGN(auto log, Log::open(files_, directory, hints, std::move(config)));
      if (log->end_offset() < hints.recovery_point && !is_only_replica) {
        log_warning("{} had been synced up to offset {}, and now ends at {}; it is to fetch the "
                    "rest from another replica",
                    directory, hints.recovery_point, log->end_offset());
      }
      return log;
    }
    BECK_TRY(set_aside(name));
  } else if (!is_missing_file(status.error())) {
    return status.error();
  }
  forget_rows_of(name);
  BECK_TRY(store_forgotten_rows());
  return Log::create(files_, directory, topic_id, epoch, std::move(config));
}

Status DataDirectory::set_aside(const TopicPartition& name) {
  const std::string new_path = path_of(retired_directory_name(name, "stray"));
  BECK_TRY(file_system().rename(path_of(to_string(name)), new_path));
  forget_rows_of(name);
  log_warning("{} belongs to no topic on this broker, and is now {}; delete it if it is not needed",
              name, new_path);
  return {};
}

Status DataDirectory::discard(const TopicPartition& name) {
  forget_rows_of(name);
  return file_system().rename(path_of(to_string(name)),
                              path_of(retired_directory_name(name, "delete")));
}

Status DataDirectory::remove_discarded() const {
  BECK_ASSIGN(const auto entries, file_system().list(path_));
  for (const DirectoryEntry& entry : entries) {
    // "TOPIC-N.32_HEX_DIGITS-delete", and nothing else that someone may have put here.
    constexpr size_t suffix_length = 1 + 32 + 7;
    const std::string& name = entry.name;
    if (entry.is_directory && name.ends_with("-delete") && name.size() > suffix_length &&
        name[name.size() - suffix_length] == '.') {
      BECK_TRY(file_system().remove_tree(path_of(name)));
    }
  }
  return {};
}

Status DataDirectory::store(std::string_view name, OffsetCheckpoint& stored,
                            OffsetCheckpoint offsets) {
  BECK_TRY(file_system().replace_file(path_of(name), format_offset_checkpoint(offsets),
                                      Durability::synced));
  stored = std::move(offsets);
  lost_checkpoints_.erase(name);
  outdated_checkpoints_.erase(name);
  return {};
}

Status DataDirectory::revise_checkpoints(const Callback<Checkpoints(const Checkpoints&)>& revise) {
  const std::lock_guard lock(checkpoints_mutex_);
  Checkpoints checkpoints = revise(checkpoints_);
  for (const auto& [name, member] : checkpoint_files) {
    if (checkpoints.*member != checkpoints_.*member || lost_checkpoints_.contains(name) ||
        outdated_checkpoints_.contains(name)) {
      BECK_TRY(store(name, checkpoints_.*member, std::move(checkpoints.*member)));
    }
  }
  return {};
}

Status DataDirectory::lower_checkpoints(const TopicPartition& name, const Log& log) {
  return revise_checkpoints([&](const Checkpoints& earlier) {
    Checkpoints lowered = earlier;
    const auto lower = [&](OffsetCheckpoint& offsets, Offset most) {
      if (const auto found = offsets.find(name); found != offsets.end()) {
        found->second = std::min(found->second, most);
      }
    };
    lower(lowered.recovery_points, log.recovery_point());
    if (log.start_offset() > Offset(0) || lowered.start_offsets.contains(name)) {
      lowered.start_offsets[name] = log.start_offset();
    }
    lower(lowered.high_watermarks, log.end_offset());
    lower(lowered.first_dirty_offsets, log.first_dirty_offset());
    return lowered;
  });
}

void DataDirectory::forget_rows_of(const TopicPartition& name) {
  const std::lock_guard lock(checkpoints_mutex_);
  for (const auto& [file_name, member] : checkpoint_files) {
    if (offset_or_zero(checkpoints_.*member, name) > Offset(0)) {
      (checkpoints_.*member).erase(name);
      outdated_checkpoints_.insert(file_name);
    }
  }
}

Status DataDirectory::store_forgotten_rows() {
  const std::lock_guard lock(checkpoints_mutex_);
  for (const auto& [file_name, member] : checkpoint_files) {
    if (outdated_checkpoints_.contains(file_name)) {
      BECK_TRY(store(file_name, checkpoints_.*member, checkpoints_.*member));
    }
  }
  return {};
}

Status DataDirectory::mark_clean(BrokerEpoch broker_epoch) {
  return file_system().replace_file(path_of(clean_marker_name), format_clean_marker(broker_epoch),
                                    Durability::synced);
}

} // namespace beck::storage
