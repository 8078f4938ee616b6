#pragma once

#include "quorum/batches.h"
#include "storage/leader_epochs.h"

// A snapshot, "OFFSET-EPOCH.checkpoint", stands for the metadata log below OFFSET. It is a file of
// batches between a header and a footer record. "bootstrap.checkpoint" has the same form.

namespace beck::quorum {

std::string log_directory(const std::string& data_directory);
std::string snapshot_path(const std::string& log_directory, storage::EpochOffset end);

/// Oldest first.
Result<std::vector<storage::EpochOffset>> list_snapshots(FileSystem& file_system,
                                                         const std::string& log_directory);

/// The latest whole snapshot from which a log that starts at `log_start` leads on; nothing if the
/// log needs none. Damaged ones after it are set aside, with a warning.
Result<std::optional<storage::EpochOffset>> choose_snapshot(FileSystem& file_system,
                                                            const std::string& log_directory,
                                                            Offset log_start, Offset log_end);

/// Removes the snapshots before this offset.
Status remove_snapshots_before(FileSystem& file_system, const std::string& log_directory,
                               Offset offset);

/// Fails unless the file is whole. The offsets given to `on_value` are only places in the file.
Status read_snapshot(FileSystem& file_system, const std::string& path,
                     VoterConfiguration& configuration, const ValueVisitor& on_value);

struct SnapshotPart {
  int64_t snapshot_bytes = 0;
  Bytes contents;
};

/// For a follower. Fails with SNAPSHOT_NOT_FOUND or POSITION_OUT_OF_RANGE.
Result<SnapshotPart> read_snapshot_part(FileSystem& file_system, const std::string& log_directory,
                                        storage::EpochOffset snapshot, int64_t position,
                                        int64_t max_bytes);

/// The snapshot at offset 0 that names a dynamic quorum's first voters.
Status write_first_voters(FileSystem& file_system, const std::string& data_directory,
                          const Voters& voters, int64_t now_ms);

/// Writes and syncs one.
Status write_snapshot(FileSystem& file_system, const std::string& path, LeaderEpoch epoch,
                      const VoterConfiguration& configuration, std::span<const Bytes> values,
                      int64_t now_ms);

} // namespace beck::quorum
