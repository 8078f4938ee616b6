#pragma once

#include "base/descriptor.h"
#include "net/memory_budget.h"
#include "net/send_queue.h"
#include "net/watchers.h"

namespace beck::net {

class TlsContext;

/// A connected socket that carries frames, each a four-byte length and then that many bytes.
class Connection {
public:
  /// Called from the loop, never from inside a method of Connection but resume(). Either call may
  /// destroy the connection.
  class Handler {
  public:
    /// `frame` has no length prefix. It may be changed in place, and lasts until the call returns
    /// unless retain_frame() is used.
    virtual void on_frame(MutableBytes frame) = 0;
    /// The last call. The message is only the cause, as in socket.h. The code is NETWORK_EXCEPTION,
    /// unless the peer, TLS or a file is at fault.
    virtual void on_closed(const Error& reason) = 0;

  protected:
    ~Handler() = default;
  };

  struct Limits {
    int64_t max_frame_bytes = 100 * mebibyte;
    /// No frame is delivered while more than this waits to be sent. A server sets it, so that a
    /// peer that does not read cannot pile up replies.
    int64_t max_queued_bytes = INT64_MAX;
    /// A server's. A large frame is not read until there is room for it. A connection that holds
    /// room which others want is closed if it is slow, and so is one whose replies find none.
    Budgets* budgets = nullptr;
  };

  /// With `tls`, a client gives the `host` that it has dialled.
  Connection(EventLoop& loop, Descriptor socket, Handler& handler, Limits limits,
             TlsContext* tls = nullptr, const std::string& host = "");
  Connection(const Connection&) = delete;
  ~Connection();

  void set_max_frame_bytes(int64_t bytes) { limits_.max_frame_bytes = bytes; }
  bool is_handshaking() const;
  /// Once a frame has come: the subject of the peer's certificate, if it showed one.
  std::optional<std::string> peer_name() const;

  /// Queues a whole frame, length included. It is written at once or, from inside on_frame(),
  /// together with the replies to the other frames that came in the same read.
  void send(Outgoing frame);
  int64_t queued_bytes() const { return send_queue_.size(); }

  /// Stops delivering frames, and soon reading. A peer that hangs up is noticed once all that it
  /// sent has been delivered.
  void pause() { paused_ = true; }
  /// Frames that have already arrived are delivered inside this call, unless it is made from
  /// on_frame(), when they follow that.
  void resume();
  /// During on_frame(): pauses, and delivers this frame again after resume().
  void put_back(MutableBytes frame);
  /// Gives back the room of the last frame, for a pause that outlasts the frame's use.
  void release_frame();

  /// During on_frame(): keeps the frame's bytes valid, on any thread, while the result is held.
  std::shared_ptr<const void> retain_frame() const { return input_; }

  const Descriptor& socket() const { return socket_; }

private:
  void on_ready(int events);
  void read_some();
  /// False if the frame has to wait.
  bool find_room(size_t frame_size);
  void account_for_input();
  void account_for_replies();
  void watch_pace();
  Status check_pace(int64_t since_ms);
  size_t receive(MutableBytes target, int flags);
  /// Delivers, writes, and then waits for whatever is needed next.
  void advance();
  /// False if the handler destroyed the connection.
  bool deliver_frames();
  /// The size of the next frame with its prefix, or 0 until that is known.
  size_t next_frame_size();
  bool may_deliver() const { return !paused_ && queued_bytes() <= limits_.max_queued_bytes; }
  void flush();
  void drop_delivered_input();
  void update_watch();

  EventLoop& loop_;
  Descriptor socket_;
  Handler& handler_;
  Limits limits_;
  ReadinessWatcher watcher_;
  std::unique_ptr<TlsStream> tls_;
  SendQueue send_queue_;
  std::shared_ptr<Buffer> input_;
  size_t delivered_ = 0;
  std::optional<Error> failure_;
  /// TLS tells of the end together with the last frames, which are delivered first.
  std::optional<Error> end_of_input_;
  bool paused_ = false;
  bool delivering_ = false;
  /// Set when input arrives that cannot be delivered. Until then a pause needs no system call.
  bool holding_input_ = false;
  bool closed_ = false;

  MemoryBudget::Share input_share_;
  MemoryBudget::Share output_share_;
  /// Whether the frame that has `input_share_` is all here.
  bool has_whole_frame_ = false;
  /// 0 unless a frame is waiting for room.
  int64_t room_backoff_ms_ = 0;
  bool waits_for_room_ = false;
  /// In either direction, since the pace was last looked at.
  int64_t moved_bytes_ = 0;
  int periods_in_the_way_ = 0;
  std::optional<Timer> room_timer_;
  std::optional<Timer> pace_timer_;
  Lifetime lifetime_;
};

} // namespace beck::net
