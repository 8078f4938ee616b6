#include "broker/session.h"

#include "base/logging.h"

namespace beck::broker {
namespace {

/// A client that leaves this much unread gets no more requests handled until it catches up.
constexpr int64_t max_queued_reply_bytes = 256 * kibibyte;

} // namespace

ReplySlot::~ReplySlot() {
  if (!watch_.expired()) {
    finish(failure("its request could not be completed"));
  }
}

void ReplySlot::finish(Result<Outgoing> frame) {
  const Lifetime::Watch watch = std::exchange(watch_, {});
  if (watch.expired()) {
    return;
  }
  if (std::this_thread::get_id() == loop_thread_) {
    session_->finish(std::move(frame));
    return;
  }
  loop_->post([session = session_, watch, frame = std::move(frame)]() mutable {
    if (!watch.expired()) {
      session->finish(std::move(frame));
    }
  });
}

void ReplySlot::keep(std::shared_ptr<const void> work) {
  session_->work_ = std::move(work);
}

std::shared_ptr<const void> ReplySlot::retain_frame() {
  // The session holds it too, so that the connection never reuses a buffer that another thread
  // has only just let go of.
  keep(session_->connection_.retain_frame());
  return session_->work_;
}

Session::Session(net::EventLoop& loop, Descriptor socket, Peer peer, const Frontend& frontend,
                 int64_t max_request_bytes, Callback<void(Session&)> on_end)
    : loop_(loop), frontend_(frontend), peer_(std::make_shared<Peer>(std::move(peer))),
      on_end_(std::move(on_end)),
      connection_(loop, std::move(socket), *this, {max_request_bytes, max_queued_reply_bytes}) {}

void Session::on_frame(MutableBytes frame) {
  connection_.pause();
  frontend_.on_request({peer_, {}, ReplySlot(*this, loop_, lifetime_.watch())}, view_of(frame));
}

void Session::finish(Result<Outgoing> frame) {
  work_.reset();
  if (!frame) {
    log_warning("closing a connection from {}: {}", peer_->host.substr(1), frame.error().message);
    // Later, so that the answers to its earlier requests are written first.
    loop_.post(lifetime_.guard([this] { std::exchange(on_end_, {})(*this); }));
    return;
  }
  if (!frame->bytes.empty()) {
    connection_.send(*std::move(frame));
  }
  connection_.resume();
}

void Session::on_closed(const Error& reason) {
  if (reason.code != ErrorCode::network_exception) {
    log_warning("closing a connection from {}: {}", peer_->host.substr(1), reason.message);
  }
  std::exchange(on_end_, {})(*this);
}

} // namespace beck::broker
