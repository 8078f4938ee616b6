#pragma once

#include "config/node_config.h"

// The settings with which a broker joins a cluster.

namespace beck::config {

/// Whether process.roles is just "broker".
bool joins_a_cluster(const Properties& settings);

/// Adds the controllers to a `config` that has its id and its listeners, and gives each listener
/// an advertised address.
Status read_cluster_settings(const BrokerSettings& settings, NodeConfig& config);

} // namespace beck::config
