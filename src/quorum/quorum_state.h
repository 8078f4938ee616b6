#pragma once

#include "base/file_system.h"
#include "base/ids.h"

// "quorum-state" is one line of JSON with a voter's epoch and whom it follows. It is synced before
// the voter acts in that epoch.

namespace beck::quorum {

/// 0 if there is no file.
Result<LeaderEpoch> read_quorum_epoch(FileSystem& file_system, const std::string& log_directory);

/// Records that `leader`, the only voter, leads `epoch`, in the form for this kraft.version.
Status write_lone_leader_state(FileSystem& file_system, const std::string& log_directory,
                               NodeId leader, LeaderEpoch epoch, int16_t kraft_version);

} // namespace beck::quorum
