#include "net/watchers.h"

#include "base/invariant.h"

#include <algorithm>
#include <uv.h>

namespace beck::net {
namespace {

/// libuv uses a handle until a later turn of the loop, so that is when its state is freed.
template <class State> void close_and_free(State* state) {
  uv_close(reinterpret_cast<uv_handle_t*>(&state->handle),
           [](uv_handle_t* handle) { delete static_cast<State*>(handle->data); });
}

} // namespace

struct Timer::State {
  uv_timer_t handle{};
  Task task;
};

Timer::Timer(EventLoop& loop) : state_(new State) {
  uv_timer_init(loop.native(), &state_->handle);
  state_->handle.data = state_;
}

Timer::~Timer() {
  cancel();
  close_and_free(state_);
}

void Timer::start(int64_t delay_ms, Task task) {
  state_->task = std::move(task);
  // The loop's clock stands still during callbacks and between runs.
  uv_update_time(state_->handle.loop);
  const auto fire = [](uv_timer_t* handle) {
    // libuv runs due timers before it waits, and run_once() must not wait after one has run.
    // Timers that restart themselves with no delay would starve the loop, hence the minimum below.
    uv_async_send(static_cast<uv_async_t*>(handle->loop->data));
    std::exchange(static_cast<State*>(handle->data)->task, {})();
  };
  uv_timer_start(&state_->handle, fire, std::max<int64_t>(delay_ms, 1), 0);
}

void Timer::cancel() {
  uv_timer_stop(&state_->handle);
  state_->task = {};
}

bool Timer::is_running() const {
  return static_cast<bool>(state_->task);
}

struct SignalWatcher::State {
  uv_signal_t handle{};
  Task on_signal;
};

SignalWatcher::SignalWatcher(EventLoop& loop, int signal_number, Task on_signal)
    : state_(new State{{}, std::move(on_signal)}) {
  BECK_INVARIANT(uv_signal_init(loop.native(), &state_->handle) == 0);
  state_->handle.data = state_;
  const auto fire = [](uv_signal_t* handle, int) {
    static_cast<State*>(handle->data)->on_signal();
  };
  BECK_INVARIANT(uv_signal_start(&state_->handle, fire, signal_number) == 0);
}

SignalWatcher::~SignalWatcher() {
  close_and_free(state_);
}

static_assert(int{ReadinessWatcher::readable} == UV_READABLE &&
              int{ReadinessWatcher::writable} == UV_WRITABLE &&
              int{ReadinessWatcher::hung_up} == UV_DISCONNECT);

struct ReadinessWatcher::State {
  uv_poll_t handle{};
  Callback<void(int)> on_ready;
  int events = 0;
};

ReadinessWatcher::ReadinessWatcher(EventLoop& loop, int descriptor, Callback<void(int)> on_ready)
    : state_(new State{{}, std::move(on_ready)}) {
  BECK_INVARIANT(uv_poll_init(loop.native(), &state_->handle, descriptor) == 0);
  state_->handle.data = state_;
}

ReadinessWatcher::~ReadinessWatcher() {
  close_and_free(state_);
}

void ReadinessWatcher::watch(int events) {
  if (std::exchange(state_->events, events) == events) {
    return;
  }
  uv_poll_start(&state_->handle, events, [](uv_poll_t* handle, int status, int ready) {
    auto* state = static_cast<State*>(handle->data);
    if (status < 0) {
      state->events = 0;
      ready = readable | writable | hung_up;
    }
    state->on_ready(ready);
  });
}

} // namespace beck::net
