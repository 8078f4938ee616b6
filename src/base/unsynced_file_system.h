#pragma once

#include "base/file_system.h"

namespace beck {

/// The machine's file system with every sync skipped, for data that is to be thrown away.
FileSystem& unsynced_file_system();

} // namespace beck
