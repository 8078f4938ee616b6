#pragma once

#include "base/outgoing.h"
#include "base/result.h"
#include "net/event_loop.h"

#include <thread>

namespace beck::server {

class Session;
struct RequestInProgress;

/// The right to end one request, from any thread. A connection takes no other request meanwhile,
/// but for allow_next_produce(). Using it after the connection has gone does nothing. As a safety
/// net, dropping it unused closes the connection.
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
  /// Before finish(): expires with the connection, and before its server calls on_disconnect.
  Lifetime::Watch watch_connection() const { return watch_; }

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

} // namespace beck::server
