#pragma once

#include "base/descriptor.h"
#include "base/ids.h"
#include "base/result.h"

#include <vector>

// How `server-stop` finds servers. A command line proves nothing: any program may have "beck serve"
// in its own, and a settings file may have changed since it was read. So each server holds an empty
// memfd whose name says what the server is. That shows in /proc, and ends with the process.

namespace beck::cmd {

struct ServerMark {
  enum class Kind : uint8_t {
    node,
    /// The process of `serve --nodes`, which has no id and no roles.
    nodes_parent,
    /// A node that such a process has started, and stops when it is stopped itself.
    child_node,
  };

  Kind kind = Kind::node;
  NodeId node_id;
  /// As role_list() spells them.
  std::string roles;
};

/// "broker", "controller" or "broker,controller".
std::string role_list(bool is_broker, bool is_controller);

/// Marks this process for as long as the result lives. A failure is logged, and stops no server.
Descriptor mark_as_server(const ServerMark& mark);

struct RunningServer {
  pid_t process = 0;
  ServerMark mark;
};

/// The marked processes that this user may inspect, by process id. Those of another PID namespace,
/// such as a container's, are left out.
Result<std::vector<RunningServer>> find_servers();

} // namespace beck::cmd
