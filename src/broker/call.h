#pragma once

#include "base/address.h"
#include "net/event_loop.h"
#include "protocol/first_error.h"
#include "protocol/framing.h"
#include "security/access.h"
#include "server/request_quotas.h"

#include <thread>

namespace beck::broker {

class Session;
struct RequestInProgress;
struct Services;

/// What is known of a connection's other end.
struct Peer {
  std::string listener_name;
  /// Where this peer is told that this broker is.
  Address broker_address;
  /// As Java prints it: "/127.0.0.1".
  std::string host;
  /// No other connection to this broker has had the same.
  uint64_t connection = 0;
  std::shared_ptr<const security::Principal> principal;
};

/// The right to end one request, from any thread. A connection takes no other request meanwhile,
/// but for allow_next_produce(). Dropping it unused closes the connection; using it after the
/// connection has gone does nothing.
class ReplySlot {
public:
  ReplySlot(Session& session, RequestInProgress& request, net::EventLoop& loop,
            Lifetime::Watch watch)
      : session_(&session), request_(&request), loop_(&loop), watch_(std::move(watch)) {}
  ReplySlot(ReplySlot&& other) noexcept = default;
  ~ReplySlot();

  /// An error closes the connection, and is logged. An empty frame sends nothing. `code` is only
  /// counted.
  void finish(Result<Outgoing> frame, ErrorCode code = ErrorCode::none);

  net::EventLoop& loop() const { return *loop_; }
  /// Whether the connection is still there. If not, its loop may have gone too.
  bool is_awaited() const { return !watch_.expired(); }

  /// On the loop, while is_awaited(): keeps `work` until the request ends or the connection closes,
  /// and drops it there.
  void keep(std::shared_ptr<const void> work);
  /// While the handler first runs: keeps the request's batches valid while the result is held.
  std::shared_ptr<const void> retain_frame();
  /// On the loop, for a Produce that has written its batches and only waits, holding so much
  /// memory: the connection goes on with the Produce requests behind it. Their answers follow this
  /// one's. Those may be handled, and the connection be closed, inside this call.
  void allow_next_produce(int64_t held_bytes);

private:
  Session* session_;
  RequestInProgress* request_;
  net::EventLoop* loop_;
  /// Empty once used.
  Lifetime::Watch watch_;
  std::thread::id loop_thread_ = std::this_thread::get_id();
};

/// A request that has come in, before its body is decoded.
struct Arrival {
  std::shared_ptr<const Peer> peer;
  protocol::RequestHeader header;
  ReplySlot slot;
  security::Access access;
  /// Null if there are no quotas.
  std::shared_ptr<RequestQuotas> quotas;
  /// When the connection's last request was answered, on the steady clock, if that was of the same
  /// API. Otherwise 0.
  int64_t sent_after_ns = 0;

  void waive_quotas() const {
    if (quotas) {
      quotas->waive();
    }
  }
  protocol::Version version() const { return header.request_api_version; }
};

/// One that has come to a broker.
struct Envelope : Arrival {
  Services& services;
};

/// One request, for its handler to answer now or later.
template <class Request> struct Call : Envelope {
  using Response = typename Request::Response;

  Request request;
  /// Set by a guard, to add what it has refused and take out what may not be seen.
  Callback<void(Response&)> amend;

  void reply(const Response& response) {
    if (!amend && !quotas) {
      send(response);
      return;
    }
    Response amended = response;
    if (amend) {
      amend(amended);
    }
    if (quotas) {
      settle(amended);
    }
    send(amended);
  }

private:
  void settle(Response& response) const {
    if constexpr (requires { response.responses[0].partitions[0].records; }) {
      int64_t bytes = 0;
      for (const auto& topic : response.responses) {
        for (const auto& partition : topic.partitions) {
          bytes += partition.records.size();
        }
      }
      quotas->charge_bytes(bytes);
    }
    if constexpr (requires { response.throttle_time_ms; }) {
      response.throttle_time_ms = std::max(response.throttle_time_ms, quotas->throttle_ms());
    }
  }

  void send(const Response& response) {
    slot.finish(protocol::encode_response(response, version(), header.correlation_id),
                protocol::first_error_in(response));
  }
};

/// A response that several callbacks fill in, each its own part. It is sent when the last of them
/// lets go.
template <class Request> struct Gathering {
  Call<Request> call;
  typename Request::Response response;

  explicit Gathering(Call<Request> gathered) : call(std::move(gathered)) {}
  Gathering(const Gathering&) = delete;
  ~Gathering() { call.reply(response); }
};

template <class Request> auto gather(Call<Request> call) {
  return std::make_shared<Gathering<Request>>(std::move(call));
}

} // namespace beck::broker
