#pragma once

#include "broker/lifecycle/identity.h"
#include "broker/lifecycle/main_loop.h"
#include "server/shared_limits.h"

namespace beck::broker {

/// What a node has before either of its roles starts. All of it outlives them.
struct NodeResources {
  /// With its listeners' real ports.
  const config::NodeConfig& config;
  const Identity& identity;
  storage::DataDirectories& directories;
  server::SharedLimits& limits;
  MainLoop& main;
};

} // namespace beck::broker
