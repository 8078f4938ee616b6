#include "net/acceptor.h"

#include "base/logging.h"
#include "base/warning_limiter.h"

namespace beck::net {

Acceptor::Acceptor(EventLoop& loop, Descriptor listener, Callback<void(Descriptor)> on_connection)
    : listener_(std::move(listener)), on_connection_(std::move(on_connection)),
      watcher_(loop, listener_.number(), [this](int) { accept_waiting(); }), retry_(loop) {
  watcher_.watch(ReadinessWatcher::readable);
}

void Acceptor::accept_waiting() {
  constexpr int max_per_turn = 64;
  constexpr int64_t retry_delay_ms = 1000;
  for (int i = 0; i < max_per_turn; ++i) {
    auto socket = accept_from(listener_);
    if (!socket) {
      // Usually out of descriptors. The listener stays readable, so rest rather than spin.
      static WarningLimiter limiter;
      if (limiter.allows()) {
        log_warning("cannot accept a connection ({})", socket.error().message);
      }
      watcher_.watch(0);
      retry_.start(retry_delay_ms, [this] { watcher_.watch(ReadinessWatcher::readable); });
      return;
    }
    if (!*socket) {
      return;
    }
    on_connection_(*std::move(socket));
  }
}

} // namespace beck::net
