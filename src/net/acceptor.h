#pragma once

#include "net/socket.h"
#include "net/watchers.h"

namespace beck::net {

/// Hands out the connections that arrive at a listening socket.
class Acceptor {
public:
  Acceptor(EventLoop& loop, Descriptor listener, Callback<void(Descriptor)> on_connection);

private:
  void accept_waiting();

  Descriptor listener_;
  Callback<void(Descriptor)> on_connection_;
  ReadinessWatcher watcher_;
  Timer retry_;
};

} // namespace beck::net
