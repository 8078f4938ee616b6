#pragma once

#include "base/file_system.h"

// Nothing is cut from a log without being kept, in a new "*.beck-saved" file at the top of the data
// directory. Both functions take a file in a log's directory, and return the new, durable path.

namespace beck::storage {

/// Copies the file from `position` on.
Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position);

/// Moves the whole file, which takes no space.
Result<std::string> save_whole(FileSystem& file_system, const std::string& path);

} // namespace beck::storage
