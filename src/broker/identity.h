#pragma once

#include "config/node_config.h"
#include "storage/data_directories.h"

namespace beck::broker {

struct Identity {
  std::string cluster_id;
  NodeId node_id;
};

/// Adopts the ids in the data directories, and formats those that are new. If all are, they become
/// a cluster of one. Nothing is written unless they belong together.
Result<Identity> adopt_or_format(const config::NodeConfig& config,
                                 const storage::DataDirectories& directories);

} // namespace beck::broker
