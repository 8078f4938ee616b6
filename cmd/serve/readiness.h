#pragma once

#include "base/descriptor.h"
#include "base/result.h"

namespace beck::cmd {

/// Tells whoever started the broker that it serves: systemd, and the parent of a daemon.
class Readiness {
public:
  /// Takes $NOTIFY_SOCKET out of the environment, so it must be made before any thread.
  Readiness();

  /// Forks. Only the child returns; the parent exits with 0 at report(), or with 1 if the child
  /// ends first.
  Status detach();

  void report();

private:
  std::string systemd_socket_;
  Descriptor to_parent_;
};

} // namespace beck::cmd
