#pragma once

#include "base/file_system.h"

namespace beck {

/// An empty file with no name in $TMPDIR, or else in /tmp, for what does not fit in memory.
Result<std::shared_ptr<File>> open_spill_file();

} // namespace beck
