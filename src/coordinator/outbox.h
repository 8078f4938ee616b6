#pragma once

#include "coordinator/peers.h"
#include "rpc/broker_connection.h"

#include <algorithm>
#include <list>

namespace beck::coordinator {

/// One kind of request to the other brokers. It belongs to the coordinators' loop.
///
/// A broker serves a connection's requests in turn, and may hold one until its records are
/// replicated. So each request has a connection to itself, and what waits for a free one goes
/// together in the next. Nothing is retried here, and no order is kept between requests.
template <class Request> class Outbox {
public:
  using Response = typename Request::Response;

  /// One caller's part of a request.
  struct Errand {
    /// Adds the part, unless it cannot go with those that are there. It can always go alone.
    Callback<bool(Request&)> join;
    /// Gets the whole response, never inside send(). Fails with NETWORK_EXCEPTION also when the
    /// broker is fenced or changes its address, or too much waits for it.
    Callback<void(const Result<Response>&)> done;
    /// If it is given and says so when its turn comes, the errand is dropped.
    Callback<bool()> is_obsolete;
  };

  // For each broker.
  static constexpr size_t max_lines = 8;
  static constexpr size_t max_waiting = 50'000;
  static constexpr size_t max_errands_per_request = 256;

  explicit Outbox(Peers& peers, rpc::SendOptions options = {}) : peers_(peers), options_(options) {
    peers_.on_change(lifetime_.guard([this] { hang_up_on_the_absent(); }));
  }

  void send(NodeId broker, Errand errand) {
    const auto address = peers_.address_of(broker);
    if (!address) {
      refuse(std::move(errand), broker, "cannot be reached");
      return;
    }
    Route& route = routes_[broker];
    route.address = *address;
    if (route.waiting.size() >= max_waiting) {
      refuse(std::move(errand), broker, "is too far behind with its answers");
      return;
    }
    route.waiting.push_back(std::move(errand));
    if (route.waiting.size() == 1) {
      // Later, so that all that is asked in this turn of the loop goes together.
      peers_.loop().post(lifetime_.guard([this, broker] { dispatch(broker); }));
    }
  }

private:
  struct Line {
    Line(Peers& peers, const Address& address)
        : connection(peers.loop(), address, peers.client_settings()) {}

    rpc::BrokerConnection connection;
    /// Those of the request that is under way.
    std::vector<Errand> errands;
  };

  struct Route {
    Address address;
    std::list<Line> lines;
    std::list<Errand> waiting;
  };

  void refuse(Errand errand, NodeId broker, std::string_view reason) {
    peers_.loop().post(lifetime_.guard(
        [done = std::move(errand.done),
         error = failure(ErrorCode::network_exception, "broker {} {}", broker, reason)] {
          done(error);
        }));
  }

  void dispatch(NodeId broker) {
    const auto found = routes_.find(broker);
    while (found != routes_.end() && !found->second.waiting.empty()) {
      Line* const line = free_line(found->second);
      if (line == nullptr) {
        return;
      }
      Request request = fill(*line, found->second.waiting);
      if (line->errands.empty()) {
        continue;
      }
      auto finish = [this, broker, line](const Result<Response>& response) {
        for (const Errand& errand : std::exchange(line->errands, {})) {
          errand.done(response);
        }
        dispatch(broker);
      };
      line->connection.template send<Request>(std::move(request), finish, options_);
    }
  }

  Line* free_line(Route& route) {
    const auto idle =
        std::ranges::find_if(route.lines, [](const Line& line) { return line.errands.empty(); });
    if (idle != route.lines.end()) {
      return &*idle;
    }
    return route.lines.size() < max_lines ? &route.lines.emplace_back(peers_, route.address)
                                          : nullptr;
  }

  static Request fill(Line& line, std::list<Errand>& waiting) {
    Request request;
    auto next = waiting.begin();
    for (size_t seen = 0; seen < max_errands_per_request && next != waiting.end(); ++seen) {
      if (next->is_obsolete && next->is_obsolete()) {
        next = waiting.erase(next);
      } else if (next->join(request)) {
        line.errands.push_back(std::move(*next));
        next = waiting.erase(next);
      } else {
        BECK_INVARIANT(!line.errands.empty());
        ++next;
      }
    }
    return request;
  }

  /// A broker that is paused or cut off says nothing, while others take over its partitions.
  void hang_up_on_the_absent() {
    for (auto each = routes_.begin(); each != routes_.end();) {
      auto& [broker, route] = *each;
      if (peers_.address_of(broker) == route.address) {
        ++each;
        continue;
      }
      for (Line& line : route.lines) {
        std::ranges::move(line.errands, std::back_inserter(route.waiting));
      }
      for (Errand& errand : route.waiting) {
        refuse(std::move(errand), broker, "has left its address");
      }
      each = routes_.erase(each);
    }
  }

  Peers& peers_;
  const rpc::SendOptions options_;
  std::map<NodeId, Route> routes_;
  Lifetime lifetime_;
};

} // namespace beck::coordinator
