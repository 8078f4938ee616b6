#pragma once

#include "base/file_system.h"

namespace beck::storage {

/// Copies a segment from `position` on to a new, synced "*.beck-saved" file at the top of the data
/// directory, and returns its path. Nothing is cut from a log without this.
Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position);

} // namespace beck::storage
