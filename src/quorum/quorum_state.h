#pragma once

#include "base/file_system.h"
#include "quorum/batches.h"

// "quorum-state" is one line of JSON with a voter's epoch, its vote in that epoch, and whom it
// follows. It is synced before the voter acts on any of them.

namespace beck::quorum {

struct QuorumState {
  LeaderEpoch epoch{0};
  NodeId leader;
  ReplicaKey vote;

  bool operator==(const QuorumState&) const = default;
};

/// Epoch 0 if there is no file.
Result<QuorumState> read_quorum_state(FileSystem& file_system, const std::string& log_directory);

/// Those that the file lists at kraft.version 0. None if it cannot be read.
std::vector<NodeId> read_static_voters(FileSystem& file_system, const std::string& log_directory);

/// In the form for this kraft.version, of which the older lists the voters.
Status write_quorum_state(FileSystem& file_system, const std::string& log_directory,
                          const QuorumState& state, int16_t kraft_version, const Voters& voters);

} // namespace beck::quorum
