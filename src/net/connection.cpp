#include "net/connection.h"

#include "net/socket.h"
#include "net/tls_stream.h"

#include <algorithm>
#include <cerrno>
#include <sys/socket.h>

namespace beck::net {
namespace {

constexpr size_t length_bytes = sizeof(int32_t);
/// How far a read may run past the frame in progress. That much may have to be moved afterwards.
constexpr size_t read_ahead_bytes = 64 * kibibyte;

} // namespace

Connection::Connection(EventLoop& loop, Descriptor socket, Handler& handler, Limits limits,
                       TlsContext* tls, const std::string& host)
    : loop_(loop), socket_(std::move(socket)), handler_(handler), limits_(limits),
      watcher_(loop, socket_.number(), [this](int events) { on_ready(events); }),
      tls_(tls != nullptr ? std::make_unique<TlsStream>(*tls, socket_.number(), host) : nullptr) {
  update_watch();
}

Connection::~Connection() = default;

std::optional<std::string> Connection::peer_name() const {
  return tls_ ? tls_->peer_name() : std::nullopt;
}

bool Connection::is_handshaking() const {
  return tls_ && !tls_->is_established();
}

void Connection::send(Outgoing frame) {
  const bool was_idle = send_queue_.empty();
  send_queue_.push(std::move(frame));
  if (!delivering_ && was_idle) {
    flush();
    update_watch();
    // A full socket would never report the failure.
    if (failure_ && !send_queue_.empty()) {
      shutdown(socket_.number(), SHUT_RDWR);
    }
  }
}

void Connection::resume() {
  paused_ = false;
  if (!delivering_ && !closed_) {
    advance();
  }
}

void Connection::put_back(MutableBytes frame) {
  delivered_ -= length_bytes + frame.size();
  pause();
}

void Connection::release_frame() {
  if (!has_whole_frame_) {
    return;
  }
  input_share_ = {};
  if (!delivering_) {
    account_for_input();
  }
}

void Connection::on_ready(int events) {
  if (is_handshaking()) {
    if (const Status shaken = tls_->handshake(); !shaken) {
      failure_ = shaken.error();
    }
    events = tls_->is_established() ? ReadinessWatcher::writable : 0;
  } else if (tls_ && tls_->waits_to_write()) {
    events |= ReadinessWatcher::readable;
  }
  if ((events & ReadinessWatcher::writable) != 0) {
    flush();
  }
  // Frames that were held back go before any further read, so that what is buffered stays bounded.
  if ((events & ReadinessWatcher::readable) != 0 && !holding_input_) {
    char byte = 0;
    if (may_deliver()) {
      read_some();
    } else {
      holding_input_ = receive({&byte, 1}, MSG_PEEK) > 0;
    }
  }
  advance();
}

size_t Connection::receive(MutableBytes target, int flags) {
  if (tls_ && flags == 0) {
    const Result<size_t> count = tls_->read(target);
    if (!count) {
      end_of_input_ = count.error();
    }
    return count ? *count : 0;
  }
  const ssize_t count = recv(socket_.number(), target.data(), target.size(), flags);
  if (count == 0) {
    failure_ = Error{ErrorCode::network_exception, "closed by the peer"};
  } else if (count < 0 && errno != EAGAIN && errno != EINTR) {
    failure_ = network_error(errno);
  }
  return std::max<ssize_t>(count, 0);
}

void Connection::read_some() {
  if (!input_) {
    input_ = loop_.borrow_buffer();
  }
  // The first read finds the length of a large frame, and the second can then take all of it.
  for (int attempt = 0; attempt < 2 && !failure_ && !end_of_input_; ++attempt) {
    const size_t frame_size = next_frame_size();
    const size_t missing = frame_size - std::min(frame_size, input_->size());
    if (failure_ || (attempt > 0 && missing == 0) || !find_room(frame_size)) {
      break;
    }
    const size_t wanted = missing + read_ahead_bytes;
    const size_t count = receive(input_->spare(wanted).first(wanted), 0);
    input_->commit(count);
    moved_bytes_ += static_cast<int64_t>(count);
    if (count < wanted) {
      break;
    }
  }
  for (size_t rest = 0; tls_ && !end_of_input_ && (rest = tls_->buffered()) > 0;) {
    input_->commit(receive(input_->spare(rest).first(rest), 0));
  }
}

size_t Connection::next_frame_size() {
  if (!input_ || input_->size() - delivered_ < length_bytes) {
    return 0;
  }
  const auto length = load_big_endian<uint32_t>(input_->data() + delivered_);
  if (length > limits_.max_frame_bytes) {
    failure_ = failure(ErrorCode::message_too_large,
                       "it sent a frame of {} bytes, and the limit is {}; it may be speaking "
                       "another protocol, such as TLS or HTTP",
                       length, limits_.max_frame_bytes);
    return 0;
  }
  return length_bytes + length;
}

void Connection::advance() {
  bool was_blocked_by_queue = true;
  while (was_blocked_by_queue && may_deliver()) {
    holding_input_ = false;
    if (!deliver_frames()) {
      return;
    }
    was_blocked_by_queue = queued_bytes() > limits_.max_queued_bytes;
    flush();
  }
  drop_delivered_input();
  account_for_input();
  if (!failure_ && !holding_input_) {
    failure_ = end_of_input_;
  }
  if (failure_) {
    closed_ = true;
    watcher_.watch(0);
    handler_.on_closed(Error(*failure_));
    return;
  }
  update_watch();
}

bool Connection::deliver_frames() {
  const Lifetime::Watch self = lifetime_.watch();
  // The handler may destroy the connection and go on using its frame.
  const std::shared_ptr<Buffer> input = input_;
  delivering_ = true;
  while (may_deliver()) {
    const size_t size = next_frame_size();
    if (size == 0 || input->size() - delivered_ < size) {
      break;
    }
    const MutableBytes frame = input->bytes().subspan(delivered_, size).subspan(length_bytes);
    delivered_ += size;
    has_whole_frame_ = true;
    periods_in_the_way_ = 0;
    handler_.on_frame(frame);
    if (self.expired()) {
      return false;
    }
  }
  delivering_ = false;
  return true;
}

void Connection::drop_delivered_input() {
  if (!input_) {
    return;
  }
  const ByteView rest = input_->view().substr(delivered_);
  if (rest.empty()) {
    loop_.return_buffer(std::exchange(input_, nullptr));
  } else if (delivered_ > 0 && input_.use_count() > 1) {
    auto fresh = loop_.borrow_buffer();
    fresh->append(rest);
    input_ = std::move(fresh);
  } else {
    input_->erase_front(delivered_);
  }
  delivered_ = 0;
  holding_input_ = holding_input_ || (input_ && !may_deliver());
}

void Connection::flush() {
  if (send_queue_.empty() || is_handshaking()) {
    return;
  }
  moved_bytes_ += send_queue_.size();
  const Status written =
      tls_ ? send_queue_.write_to(*tls_) : send_queue_.write_to(socket_.number());
  moved_bytes_ -= send_queue_.size();
  if (!written && !failure_) {
    failure_ = written.error();
  }
  account_for_replies();
}

void Connection::update_watch() {
  if (closed_) {
    return;
  }
  // After a failed send() the socket reports itself writable, which brings the failure to light.
  const bool wants_to_write =
      (!send_queue_.empty() && !is_handshaking()) || failure_ || (tls_ && tls_->waits_to_write());
  watch_pace();
  watcher_.watch((holding_input_ || waits_for_room_ ? 0 : ReadinessWatcher::readable) |
                 (wants_to_write ? ReadinessWatcher::writable : 0));
}

} // namespace beck::net
