#pragma once

#include "broker/call.h"
#include "net/connection.h"

namespace beck::broker {

/// What stands behind a server's listeners. It is called on each connection's loop.
struct Frontend {
  /// The frame is valid during the call.
  Callback<void(Arrival, ByteView frame)> on_request;
  /// With the peer's `connection`.
  Callback<void(uint64_t)> on_disconnect = [](uint64_t) {};
};

/// One client's connection. As in Kafka its requests are handled one at a time, so that answers
/// come in order. It belongs to its loop.
class Session final : private net::Connection::Handler {
public:
  /// `on_end` is to destroy the session.
  Session(net::EventLoop& loop, Descriptor socket, Peer peer, const Frontend& frontend,
          int64_t max_request_bytes, Callback<void(Session&)> on_end);

private:
  friend class ReplySlot;

  void on_frame(MutableBytes frame) override;
  void on_closed(const Error& reason) override;
  void finish(Result<Outgoing> frame);

  net::EventLoop& loop_;
  const Frontend& frontend_;
  std::shared_ptr<const Peer> peer_;
  Callback<void(Session&)> on_end_;
  net::Connection connection_;
  std::shared_ptr<const void> work_;
  /// Last, so that the work above finds the session gone as it is dropped.
  Lifetime lifetime_;
};

} // namespace beck::broker
