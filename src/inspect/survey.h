#pragma once

#include "config/log_config.h"
#include "inspect/stored_metadata.h"
#include "storage/checkpoint_file.h"
#include "storage/meta_properties.h"

// What every offline tool starts from: the tops of some data directories, and the metadata.

namespace beck::inspect {

struct Checkpoint {
  std::string path;
  /// Of a damaged file, the rows that can still be read.
  storage::OffsetCheckpoint offsets;
  /// Empty unless it is damaged, and then the first byte that is.
  std::string fault;
  int64_t fault_position = 0;
  /// Neither damaged, empty nor missing.
  bool is_whole = false;

  /// Unset if it has no row.
  Offset find(const TopicPartition& name) const;
};

/// One of a broker's `log.dirs`, or its `metadata.log.dir`.
struct Directory {
  std::string path;
  Result<storage::MetaProperties> identity = Error();
  bool is_in_use = false;
  bool was_closed_cleanly = false;
  Checkpoint recovery_points;
  Checkpoint start_offsets;
  Checkpoint high_watermarks;
  Checkpoint first_dirty_offsets;
  std::vector<DirectoryEntry> entries;

  NodeId node_id() const { return identity ? identity->node_id : NodeId(); }
  std::array<const Checkpoint*, 4> checkpoints() const {
    return {&recovery_points, &start_offsets, &high_watermarks, &first_dirty_offsets};
  }
};

/// A partition's directory.
struct Replica {
  const Directory* directory = nullptr;
  TopicPartition name;
  std::string path;
  /// Both are null unless the metadata has this partition, of this very topic.
  const metadata::Topic* topic = nullptr;
  const metadata::PartitionState* state = nullptr;

  bool is_metadata_log() const;
  bool is_replicated() const { return state != nullptr && state->replicas.size() > 1; }
};

/// It points into itself, and so can only be moved.
class Survey {
public:
  /// Splits lists such as `log.dirs`, and drops repeats. Fails for a path that is no data
  /// directory.
  static Result<std::vector<std::string>> check_paths(const std::vector<std::string>& paths);

  /// The directories are of one cluster. `is_locked` says that the caller has their locks.
  static Result<Survey> take(const std::vector<std::string>& paths, bool is_locked = false);

  Survey(Survey&&) = default;

  std::vector<Directory> directories;
  /// The most recent among them.
  StoredMetadata metadata;
  /// Sorted by name, with the metadata logs.
  std::vector<Replica> replicas;

  /// Whether a partition that the metadata lacks is known not to exist.
  bool has_whole_metadata() const {
    return metadata.fault.empty() && !metadata.image->brokers.empty();
  }
  /// Whether the metadata puts the replica on the broker whose directory it is in.
  static bool is_assigned(const Replica& replica);
  /// `fixed` is what the broker is started with, which no data directory records.
  config::LogConfig config_of(const Replica& replica, const Properties& fixed = {}) const;
  /// Whether compaction may ever have been at it.
  bool may_have_gaps(const Replica& replica) const;

private:
  Survey() = default;
};

} // namespace beck::inspect
