#pragma once

#include "net/socket.h"
#include "net/watchers.h"

namespace beck::net {

/// One attempt to connect: looks the host up without blocking the loop, then tries each of its
/// addresses. Destroying it abandons the attempt at once, so a Timer can bound it.
class Dialer {
public:
  /// `done` runs once, on the loop, never inside this call. It may destroy the dialer.
  Dialer(EventLoop& loop, const Address& address, Callback<void(Result<Descriptor>)> done);
  Dialer(const Dialer&) = delete;
  ~Dialer();

private:
  struct LookUp;

  void on_resolved(Result<std::vector<Address>> addresses);
  void try_next(Error last_error);
  void on_writable();

  EventLoop& loop_;
  Callback<void(Result<Descriptor>)> done_;
  std::shared_ptr<LookUp> look_up_;
  std::vector<Address> untried_;
  Descriptor socket_;
  std::optional<ReadinessWatcher> watcher_;
  Lifetime lifetime_;
};

} // namespace beck::net
