#pragma once

#include "controller/server/api_table.h"
#include "server/server.h"

namespace beck::controller {

/// A controller's listeners, which other nodes and `--bootstrap-controller` connect to. It belongs
/// to the loop that accepts, and serves on a loop of its own.
class ControllerServer {
public:
  /// `limits` and all that `services` refers to outlive it.
  ControllerServer(net::EventLoop& accepting_loop, std::vector<server::BoundListener> listeners,
                   ControllerServices services, server::SharedLimits& limits,
                   size_t max_connections);

  void stop() { server_.stop(); }

private:
  const ControllerServices services_;
  server::Server server_;
};

} // namespace beck::controller
