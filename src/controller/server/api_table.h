#pragma once

#include "controller/quorum_thread.h"
#include "server/dispatch.h"

namespace beck::controller {

/// The parts of a controller that its handlers call, from any thread.
struct ControllerServices {
  NodeId node_id;
  std::string cluster_id;
  /// The node's own, as it was started with.
  Properties settings;
  QuorumThread& quorum;
  const security::Authorizer& authorizer;
};

/// The one table behind a controller's dispatch, version checks and ApiVersions.
std::span<const server::Api<ControllerServices>> controller_apis();

} // namespace beck::controller
