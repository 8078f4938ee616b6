#include "net/dialer.h"

#include <atomic>
#include <uv.h>

namespace beck::net {
namespace {

std::atomic<int> running_look_ups = 0;

Error look_up_error(int uv_code) {
  return failure(ErrorCode::network_exception, "cannot look up the host: {}", uv_strerror(uv_code));
}

} // namespace

/// Once libuv's thread has begun it, it cannot be cancelled, and so it owns itself.
struct Dialer::LookUp {
  uv_getaddrinfo_t request{};
  /// Null once that has gone.
  Dialer* dialer = nullptr;

  static void finish(uv_getaddrinfo_t* request, int status, addrinfo* list) {
    const std::unique_ptr<LookUp> self(static_cast<LookUp*>(request->data));
    --running_look_ups;
    std::vector<Address> addresses = addresses_in(list);
    uv_freeaddrinfo(list);
    if (Dialer* const dialer = self->dialer) {
      dialer->look_up_ = nullptr;
      status == 0 ? dialer->on_resolved(std::move(addresses))
                  : dialer->on_resolved(look_up_error(status));
    }
  }
};

bool has_running_look_ups() {
  return running_look_ups > 0;
}

Dialer::Dialer(EventLoop& loop, const Address& address, Callback<void(Result<Descriptor>)> done)
    : loop_(loop), done_(std::move(done)) {
  const auto finish_later = [this](Result<std::vector<Address>> addresses) {
    loop_.post(lifetime_.guard([this, addresses] { on_resolved(addresses); }));
  };
  if (is_numeric_host(address.host)) {
    finish_later(resolve(address));
    return;
  }
  auto look_up = std::make_unique<LookUp>(LookUp{.dialer = this});
  look_up->request.data = look_up.get();
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  if (const int code =
          uv_getaddrinfo(loop.native(), &look_up->request, LookUp::finish, address.host.c_str(),
                         std::to_string(address.port).c_str(), &hints);
      code != 0) {
    finish_later(look_up_error(code));
    return;
  }
  ++running_look_ups;
  look_up_ = look_up.release();
}

Dialer::~Dialer() {
  if (look_up_ != nullptr) {
    look_up_->dialer = nullptr;
    uv_cancel(reinterpret_cast<uv_req_t*>(&look_up_->request));
  }
}

void Dialer::on_resolved(Result<std::vector<Address>> addresses) {
  if (addresses) {
    untried_.assign(addresses->rbegin(), addresses->rend());
  }
  try_next(addresses ? Error() : addresses.error());
}

void Dialer::try_next(Error last_error) {
  while (!untried_.empty()) {
    auto socket = start_connecting(untried_.back());
    untried_.pop_back();
    if (socket) {
      socket_ = *std::move(socket);
      watcher_.emplace(loop_, socket_.number(), [this](int) { on_writable(); });
      watcher_->watch(ReadinessWatcher::writable);
      return;
    }
    // "Refused" on IPv4 says more than "no route" on IPv6 after it.
    if (last_error.message.empty()) {
      last_error = socket.error();
    }
  }
  std::exchange(done_, {})(std::move(last_error));
}

void Dialer::on_writable() {
  watcher_.reset();
  Descriptor socket = std::move(socket_);
  if (const Status outcome = connect_outcome(socket); !outcome) {
    try_next(outcome.error());
  } else {
    std::exchange(done_, {})(std::move(socket));
  }
}

} // namespace beck::net
