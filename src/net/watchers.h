#pragma once

#include "net/event_loop.h"

// libuv's handles as RAII objects. Each may be destroyed at any time on its loop's thread, inside
// its own callback too, and never calls back afterwards.

namespace beck::net {

class Timer {
public:
  explicit Timer(EventLoop& loop);
  Timer(const Timer&) = delete;
  ~Timer();

  /// Runs `task` once, in place of any that was waiting.
  void start(int64_t delay_ms, Task task);
  void cancel();
  bool is_running() const;

private:
  struct State;
  State* state_;
};

class SignalWatcher {
public:
  SignalWatcher(EventLoop& loop, int signal_number, Task on_signal);
  SignalWatcher(const SignalWatcher&) = delete;
  ~SignalWatcher();

private:
  struct State;
  State* state_;
};

/// Reports when a socket, pipe or terminal is ready, for as long as it stays so. It makes the
/// descriptor non-blocking, and must be destroyed before that is closed.
class ReadinessWatcher {
public:
  enum Event : uint8_t { readable = 1, writable = 2, hung_up = 4 };

  /// After an error on the descriptor, `on_ready` gets every event and the watch is cancelled.
  ReadinessWatcher(EventLoop& loop, int descriptor, Callback<void(int events)> on_ready);
  ReadinessWatcher(const ReadinessWatcher&) = delete;
  ~ReadinessWatcher();

  /// Replaces the set of events. It costs nothing when the set is the same.
  void watch(int events);

private:
  struct State;
  State* state_;
};

} // namespace beck::net
