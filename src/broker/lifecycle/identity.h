#pragma once

#include "config/node_config.h"
#include "storage/data_directories.h"

namespace beck::broker {

struct Identity {
  std::string cluster_id;
  NodeId node_id;
  /// Whether this start has formatted the cluster.
  bool is_new = false;
};

/// Adopts the ids in the data directories. A lone node formats those that are new, and if all are
/// they become a cluster of one. Nothing is written unless they belong together.
Result<Identity> adopt_or_format(const config::NodeConfig& config,
                                 const storage::DataDirectories& directories);

} // namespace beck::broker
