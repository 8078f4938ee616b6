#pragma once

#include "config/node_config.h"
#include "storage/meta_properties.h"

namespace beck::broker {

/// Adopts the ids in a locked data directory or, if it is new, formats it as a cluster of one.
Result<storage::MetaProperties> adopt_or_format(FileSystem& file_system,
                                                const config::NodeConfig& config);

} // namespace beck::broker
