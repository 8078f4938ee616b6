#include "net/dialer.h"

#include <thread>

namespace beck::net {

/// A name lookup cannot be cancelled, so its thread may outlive both the dialer and the loop.
/// uv_getaddrinfo() will not do: it runs two at a time, so two names whose server is silent would
/// keep every other broker from being reached, and exit() would wait for them.
struct Dialer::LookUp {
  std::mutex mutex;
  EventLoop* loop = nullptr;
};

Dialer::Dialer(EventLoop& loop, const Address& address, Callback<void(Result<Descriptor>)> done)
    : loop_(loop), done_(std::move(done)), look_up_(std::make_shared<LookUp>()) {
  look_up_->loop = &loop;
  auto deliver = lifetime_.guard([this](auto addresses) { on_resolved(std::move(addresses)); });
  auto run = [address, deliver, look_up = look_up_] {
    auto addresses = resolve(address);
    const std::lock_guard lock(look_up->mutex);
    if (look_up->loop != nullptr) {
      look_up->loop->post([deliver = deliver, addresses]() mutable { deliver(addresses); });
    }
  };
  if (is_numeric_host(address.host)) {
    run();
  } else {
    std::thread(run).detach();
  }
}

Dialer::~Dialer() {
  const std::lock_guard lock(look_up_->mutex);
  look_up_->loop = nullptr;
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
