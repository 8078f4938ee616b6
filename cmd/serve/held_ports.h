#pragma once

#include "base/address.h"
#include "base/descriptor.h"

#include <vector>

namespace beck::cmd {

/// Ports that are bound but not listened on, for as long as this exists. A node can take one, and
/// while that node is down the system gives it to nobody else.
class HeldPorts {
public:
  /// Fails if something listens there.
  Status hold(const Address& address);

  /// Finds a free one below those that the system hands to outgoing connections, so that it is
  /// likely to be free another day too.
  Result<uint16_t> hold_any();

private:
  std::vector<Descriptor> sockets_;
};

} // namespace beck::cmd
