#pragma once

#include "base/descriptor.h"
#include "net/watchers.h"

#include <optional>

namespace beck::pipeline {

/// Waits for a `beck produce` at the other end of standard output to connect to the side channel.
/// It takes one connection, and then stops listening. It lives on one loop.
class SideChannelListener {
public:
  /// `on_connected` gets the socket, from the loop or from inside a call below.
  SideChannelListener(net::EventLoop& loop, Callback<void(Descriptor)> on_connected)
      : loop_(loop), on_connected_(std::move(on_connected)) {}

  /// To be called before the first byte is written. It does nothing unless standard output is a
  /// pipe that standard error does not share.
  void listen();
  bool is_listening() const { return static_cast<bool>(socket_); }
  /// Takes a connection that has come already, without waiting for the loop.
  void accept();
  /// The same, and refuses any that comes later.
  void accept_last();

private:
  net::EventLoop& loop_;
  Callback<void(Descriptor)> on_connected_;
  Descriptor socket_;
  std::optional<net::ReadinessWatcher> watcher_;
};

} // namespace beck::pipeline
