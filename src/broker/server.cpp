#include "broker/server.h"

#include "base/logging.h"
#include "net/loop_thread.h"

#include <algorithm>
#include <cerrno>
#include <unordered_map>

namespace beck::broker {
namespace {

constexpr std::string_view loopback_name = "localhost";
constexpr std::string_view ipv6_loopback = "::1";

Peer peer_of(const config::Listener& listener, const Descriptor& socket) {
  Address reached = net::local_address(socket);
  // Not every client can dial a bare IPv6 address.
  if (listener.address.host == loopback_name && reached.host == ipv6_loopback) {
    reached.host = loopback_name;
  }
  const std::string host = net::peer_address(socket).host;
  return {listener.name, listener.advertised.value_or(reached),
          '/' + (host == ipv6_loopback ? "0:0:0:0:0:0:0:1" : host)};
}

} // namespace

Result<BoundListener> BoundListener::bind(config::Listener listener) {
  Address& address = listener.address;
  const bool is_loopback_name = address.host == loopback_name;
  auto socket = net::listen_on(is_loopback_name ? Address{"127.0.0.1", address.port} : address);
  if (!socket) {
    return failure("cannot listen on {} ({}){}", address.to_string(), socket.error().message,
                   socket.error().system_code == EADDRINUSE
                       ? "; stop what is using it, or choose another with --listen"
                       : "");
  }
  address.port = net::local_address(*socket).port;
  if (listener.advertised && listener.advertised->port == 0) {
    listener.advertised->port = address.port;
  }
  BoundListener bound{listener, {}};
  bound.sockets.push_back(*std::move(socket));
  // Some clients try the name's IPv6 address first, and complain if it refuses.
  if (is_loopback_name) {
    if (auto second = net::listen_on({std::string(ipv6_loopback), address.port})) {
      bound.sockets.push_back(*std::move(second));
    }
  }
  return bound;
}

Status BoundListener::set_listening(bool listens) {
  for (const Descriptor& socket : sockets) {
    if (const Status set = net::set_listening(socket, listens); !set) {
      return failure("cannot listen on {} ({})", config.address.to_string(), set.error().message);
    }
  }
  return {};
}

struct Server::Lane {
  explicit Lane(const std::string& name) : thread(name) {}

  net::LoopThread thread;
  std::unordered_map<Session*, std::unique_ptr<Session>> sessions;
};

Server::Server(net::EventLoop& accepting_loop, std::vector<BoundListener> listeners,
               Frontend frontend, Options options)
    : frontend_(std::move(frontend)), options_(std::move(options)) {
  for (int64_t i = options_.loops; i > 0; --i) {
    lanes_.push_back(std::make_unique<Lane>(options_.thread_name));
  }
  for (BoundListener& listener : listeners) {
    for (Descriptor& socket : listener.sockets) {
      acceptors_.push_back(std::make_unique<net::Acceptor>(
          accepting_loop, std::move(socket), [this, config = listener.config](Descriptor accepted) {
            accept(config, std::move(accepted));
          }));
    }
  }
}

Server::~Server() {
  stop();
}

void Server::stop() {
  acceptors_.clear();
  for (const auto& lane : lanes_) {
    lane->thread.loop().post([&sessions = lane->sessions] { sessions.clear(); });
    lane->thread.join();
  }
}

void Server::accept(const config::Listener& listener, Descriptor socket) {
  if (connection_count_ >= options_.max_connections) {
    if (refusal_warnings_.allows()) {
      log_warning("refusing connections beyond {}, to leave file descriptors for the logs; raise "
                  "'ulimit -n' for more",
                  options_.max_connections);
    }
    return;
  }
  ++connection_count_;
  Lane& lane = *lanes_[next_lane_++ % lanes_.size()];
  Peer peer = peer_of(listener, socket);
  peer.connection = next_lane_;
  lane.thread.loop().post([this, &lane, peer, socket = std::move(socket)]() mutable {
    const uint64_t connection = peer.connection;
    auto session = std::make_unique<Session>(lane.thread.loop(), std::move(socket), std::move(peer),
                                             frontend_, options_.max_request_bytes,
                                             [this, &lane, connection](Session& ended) {
                                               frontend_.on_disconnect(connection);
                                               lane.sessions.erase(&ended);
                                               --connection_count_;
                                             });
    lane.sessions.emplace(session.get(), std::move(session));
  });
}

} // namespace beck::broker
