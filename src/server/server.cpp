#include "server/server.h"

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
  const std::string host = net::host_as_in_java(net::address_bytes(net::peer_address(socket).host));
  return {listener.name, listener.advertised.value_or(reached), '/' + host, 0,
          std::make_shared<security::Principal>(security::Principal{.host = host})};
}

} // namespace

Result<BoundListener> BoundListener::bind(config::Listener listener,
                                          const config::BrokerSettings& settings) {
  BECK_ASSIGN(auto policy, security::ListenerPolicy::from(settings, listener));
  Address& address = listener.address;
  const bool is_loopback_name = address.host == loopback_name;
  auto socket = net::listen_on(is_loopback_name ? Address{"127.0.0.1", address.port} : address);
  if (!socket) {
    return failure("cannot listen on {} ({}){}", address.to_string(), socket.error().message,
                   socket.error().is(std::errc::address_in_use)
                       ? "; stop what is using it, or choose another with --listen"
                       : "");
  }
  address.port = net::local_address(*socket).port;
  if (listener.advertised && listener.advertised->port == 0) {
    listener.advertised->port = address.port;
  }
  BoundListener bound{listener, {}, std::move(policy)};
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
               Frontend frontend, const Options& options)
    : frontend_(std::move(frontend)),
      connection_quotas_(options.node_id, options.settings, options.max_connections) {
  for (int64_t i = options.loops; i > 0; --i) {
    lanes_.push_back(std::make_unique<Lane>(options.thread_name));
  }
  for (BoundListener& listener : listeners) {
    connection_quotas_.add(listener.config, listener.policy, listener.is_for_nodes);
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
  Peer peer = peer_of(listener, socket);
  auto policy = connection_quotas_.admit(listener.name, peer.principal->host, *frontend_.image());
  RequestMetrics* const request_metrics = frontend_.limits.request_metrics.get();
  if (request_metrics != nullptr) {
    ++(policy ? request_metrics->connections : request_metrics->refused_connections);
  }
  if (!policy) {
    if (refusal_warnings_.allows()) {
      log_warning("refusing connections: {}", policy.error().message);
    }
    return;
  }
  Lane& lane = *lanes_[next_lane_++ % lanes_.size()];
  peer.connection = next_lane_;
  lane.thread.loop().post([this, &lane, peer, policy = *std::move(policy),
                           socket = std::move(socket)]() mutable {
    auto on_end = [this, &lane, peer](Session& ended) {
      frontend_.on_disconnect(peer.connection);
      connection_quotas_.release(peer.listener_name, peer.principal->host);
      if (const auto& counts = frontend_.limits.request_metrics) {
        --counts->connections;
      }
      lane.sessions.erase(&ended);
    };
    auto latest_policy = [this, name = peer.listener_name] {
      return connection_quotas_.policy_of(name, *frontend_.image());
    };
    auto session =
        std::make_unique<Session>(lane.thread.loop(), std::move(socket), std::move(peer), frontend_,
                                  std::move(policy), std::move(latest_policy), std::move(on_end));
    lane.sessions.emplace(session.get(), std::move(session));
  });
}

} // namespace beck::broker
