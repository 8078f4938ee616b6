#include "net/event_loop.h"

#include "base/invariant.h"

#include <csignal>
#include <uv.h>

namespace beck::net {
namespace {

constexpr size_t max_spare_buffers = 8;
constexpr size_t max_spare_buffer_bytes = 4 * mebibyte;

} // namespace

EventLoop::EventLoop()
    : loop_(std::make_unique<uv_loop_t>()), wake_(std::make_unique<uv_async_t>()) {
  // sendfile has no flag against the signal, so a closed peer must be an error process-wide.
  std::signal(SIGPIPE, SIG_IGN);
  BECK_INVARIANT(uv_loop_init(native()) == 0);
  wake_->data = this;
  loop_->data = wake_.get(); // For timers, which must end the wait that follows them.
  BECK_INVARIANT(uv_async_init(native(), wake_.get(), [](uv_async_t* wake) {
                   static_cast<EventLoop*>(wake->data)->run_posted_tasks();
                 }) == 0);
}

EventLoop::~EventLoop() {
  // Dropping a task may post another, and may close handles that it owns.
  while (!posted_.empty()) {
    std::exchange(posted_, {}).clear();
  }
  uv_close(reinterpret_cast<uv_handle_t*>(wake_.get()), nullptr);
  poll();
  BECK_INVARIANT(uv_loop_close(native()) == 0);
}

void EventLoop::run() {
  uv_run(native(), UV_RUN_DEFAULT);
}

void EventLoop::run_once() {
  uv_run(native(), UV_RUN_ONCE);
}

void EventLoop::poll() {
  uv_run(native(), UV_RUN_NOWAIT);
}

void EventLoop::post(Task task) {
  // The wake-up is sent under the lock so that the loop cannot run the task, stop and be destroyed
  // while this call still uses it.
  const std::lock_guard lock(mutex_);
  posted_.push_back(std::move(task));
  if (posted_.size() == 1) {
    uv_async_send(wake_.get());
  }
}

void EventLoop::stop() {
  post([this] { uv_stop(native()); });
}

void EventLoop::run_posted_tasks() {
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (Task& task : tasks) {
    std::exchange(task, {})();
  }
}

std::shared_ptr<Buffer> EventLoop::borrow_buffer() {
  if (spare_buffers_.empty()) {
    return std::make_shared<Buffer>();
  }
  auto buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  return buffer;
}

void EventLoop::return_buffer(std::shared_ptr<Buffer> buffer) {
  if (buffer.use_count() == 1 && spare_buffers_.size() < max_spare_buffers &&
      buffer->capacity() <= max_spare_buffer_bytes) {
    buffer->clear();
    spare_buffers_.push_back(std::move(buffer));
  }
}

} // namespace beck::net
