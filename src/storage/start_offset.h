#pragma once

#include "base/file_system.h"
#include "base/ids.h"

namespace beck::storage {

/// Where the log in `directory` starts by its own files, for when "log-start-offset-checkpoint" is
/// lost, or the log has been moved away from it. 0 unless records were deleted from a segment that
/// is still there.
///
/// The first row of "leader-epoch-checkpoint" moves with the start. A row can also come first
/// because Kafka began the file anew, so it counts only if the batch before it has its epoch.
Offset read_start_offset(FileSystem& file_system, const std::string& directory);

} // namespace beck::storage
