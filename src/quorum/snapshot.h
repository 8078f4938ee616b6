#pragma once

#include "quorum/batches.h"
#include "storage/leader_epochs.h"

// A snapshot, "OFFSET-EPOCH.checkpoint", stands for the metadata log below OFFSET. It is a file of
// batches between a header and a footer record. "bootstrap.checkpoint" has the same form.

namespace beck::quorum {

std::string snapshot_path(const std::string& log_directory, storage::EpochOffset end);

Result<std::optional<storage::EpochOffset>> find_latest_snapshot(FileSystem& file_system,
                                                                 const std::string& log_directory);

/// Fails unless the file is whole. The offsets given to `on_value` are only places in the file.
Status read_snapshot(FileSystem& file_system, const std::string& path, Membership& membership,
                     const ValueVisitor& on_value);

/// Writes and syncs one whose values fit a batch.
Status write_snapshot(FileSystem& file_system, const std::string& path, LeaderEpoch epoch,
                      const Membership& membership, std::span<const Bytes> values, int64_t now_ms);

} // namespace beck::quorum
