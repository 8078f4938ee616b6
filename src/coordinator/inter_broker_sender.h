#pragma once

#include "coordinator/broker_directory.h"
#include "rpc/broker_connection.h"

#include <algorithm>
#include <list>

namespace beck::coordinator {

/// One kind of request to the other brokers. It belongs to the coordinators' loop.
///
/// A broker serves a connection's requests in turn, and may hold one until its records are
/// replicated. So each request has a connection to itself, and what waits for a free one goes
/// together in the next. Nothing is retried here, and no order is kept between requests.
template <class Request> class InterBrokerSender {
public:
  using Response = typename Request::Response;

  /// One caller's part of a request.
  struct RequestPart {
    /// Adds the part, unless it cannot go with those that are there. It can always go alone.
    Callback<bool(Request&)> join;
    /// Gets the whole response, never inside send(). Fails with NETWORK_EXCEPTION also when the
    /// broker is fenced or changes its address, or too much waits for it.
    Callback<void(const Result<Response>&)> done;
    /// If this is set, and gives true when the part's turn comes, the part is dropped.
    Callback<bool()> is_obsolete;
  };

  // For each broker.
  static constexpr size_t max_connections = 8;
  static constexpr size_t max_waiting = 50'000;
  static constexpr size_t max_parts_per_request = 256;

  explicit InterBrokerSender(BrokerDirectory& peers, rpc::SendOptions options = {})
      : peers_(peers), options_(options) {
    peers_.on_change(lifetime_.guard([this] { disconnect_unreachable(); }));
  }

  void send(NodeId broker, RequestPart part) {
    const auto address = peers_.address_of(broker);
    if (!address) {
      refuse(std::move(part), broker, "cannot be reached");
      return;
    }
    Destination& route = routes_[broker];
    route.address = *address;
    if (route.waiting.size() >= max_waiting) {
      refuse(std::move(part), broker, "is too far behind with its answers");
      return;
    }
    route.waiting.push_back(std::move(part));
    if (route.waiting.size() == 1) {
      // Later, so that all that is asked in this turn of the loop goes together.
      peers_.loop().post(lifetime_.guard([this, broker] { dispatch(broker); }));
    }
  }

private:
  struct Channel {
    Channel(BrokerDirectory& peers, const Address& address)
        : connection(peers.loop(), address, peers.client_settings()) {}

    rpc::BrokerConnection connection;
    /// Those of the request that is under way.
    std::vector<RequestPart> parts;
  };

  struct Destination {
    Address address;
    std::list<Channel> channels;
    std::list<RequestPart> waiting;
  };

  void refuse(RequestPart part, NodeId broker, std::string_view reason) {
    peers_.loop().post(lifetime_.guard(
        [done = std::move(part.done), error = failure(ErrorCode::network_exception, "broker {} {}",
                                                      broker, reason)] { done(error); }));
  }

  void dispatch(NodeId broker) {
    const auto found = routes_.find(broker);
    while (found != routes_.end() && !found->second.waiting.empty()) {
      Channel* const channel = free_channel(found->second);
      if (channel == nullptr) {
        return;
      }
      Request request = fill(*channel, found->second.waiting);
      if (channel->parts.empty()) {
        continue;
      }
      auto finish = [this, broker, channel](const Result<Response>& response) {
        for (const RequestPart& part : std::exchange(channel->parts, {})) {
          part.done(response);
        }
        dispatch(broker);
      };
      channel->connection.template send<Request>(std::move(request), finish, options_);
    }
  }

  Channel* free_channel(Destination& route) {
    const auto idle = std::ranges::find_if(
        route.channels, [](const Channel& channel) { return channel.parts.empty(); });
    if (idle != route.channels.end()) {
      return &*idle;
    }
    return route.channels.size() < max_connections
               ? &route.channels.emplace_back(peers_, route.address)
               : nullptr;
  }

  static Request fill(Channel& channel, std::list<RequestPart>& waiting) {
    Request request;
    auto next = waiting.begin();
    for (size_t seen = 0; seen < max_parts_per_request && next != waiting.end(); ++seen) {
      if (next->is_obsolete && next->is_obsolete()) {
        next = waiting.erase(next);
      } else if (next->join(request)) {
        channel.parts.push_back(std::move(*next));
        next = waiting.erase(next);
      } else {
        BECK_INVARIANT(!channel.parts.empty());
        ++next;
      }
    }
    return request;
  }

  /// A broker that is paused or cut off says nothing, while others take over its partitions.
  void disconnect_unreachable() {
    for (auto each = routes_.begin(); each != routes_.end();) {
      auto& [broker, route] = *each;
      if (peers_.address_of(broker) == route.address) {
        ++each;
        continue;
      }
      for (Channel& channel : route.channels) {
        std::ranges::move(channel.parts, std::back_inserter(route.waiting));
      }
      for (RequestPart& part : route.waiting) {
        refuse(std::move(part), broker, "has left its address");
      }
      each = routes_.erase(each);
    }
  }

  BrokerDirectory& peers_;
  const rpc::SendOptions options_;
  std::map<NodeId, Destination> routes_;
  Lifetime lifetime_;
};

} // namespace beck::coordinator
