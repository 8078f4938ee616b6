#include "net/scheduler.h"

#include "base/clock.h"

#include <algorithm>
#include <map>

namespace beck::net {

/// A task is neither run nor destroyed under the lock, since either may schedule or cancel another.
struct Scheduler::Queue {
  std::mutex mutex;
  std::map<Place, Task> tasks;
  uint64_t last_serial = 0;
};

Scheduler::Handle& Scheduler::Handle::operator=(Handle&& other) noexcept {
  cancel();
  queue_ = std::move(other.queue_);
  place_ = other.place_;
  return *this;
}

void Scheduler::Handle::cancel() {
  if (const auto queue = std::exchange(queue_, {}).lock()) {
    std::unique_lock lock(queue->mutex);
    const auto cancelled = queue->tasks.extract(place_);
    lock.unlock();
  }
}

Scheduler::Scheduler(EventLoop& loop)
    : loop_(loop), timer_(loop), queue_(std::make_shared<Queue>()) {}

Scheduler::Handle Scheduler::schedule(int64_t delay_ms, Task task) {
  Handle handle;
  handle.queue_ = queue_;
  handle.place_ = add(delay_ms, std::move(task));
  return handle;
}

Scheduler::Place Scheduler::add(int64_t delay_ms, Task task) {
  const int64_t deadline_ms = steady_clock_ms() + std::min(delay_ms, INT64_MAX / 2);
  std::unique_lock lock(queue_->mutex);
  const Place place{deadline_ms, ++queue_->last_serial};
  const auto added = queue_->tasks.emplace(place, std::move(task)).first;
  const bool is_first = added == queue_->tasks.begin();
  lock.unlock();
  if (is_first) { // Otherwise the timer is set for an earlier task, or is about to be.
    loop_.post([this] { run_due_tasks(); });
  }
  return place;
}

void Scheduler::run_due_tasks() {
  const int64_t now_ms = steady_clock_ms();
  std::unique_lock lock(queue_->mutex);
  // What these tasks add waits for the loop's next turn, even if it is due.
  const uint64_t last_serial = queue_->last_serial;
  while (!queue_->tasks.empty()) {
    const auto [deadline_ms, serial] = queue_->tasks.begin()->first;
    if (deadline_ms > now_ms || serial > last_serial) {
      timer_.start(std::max<int64_t>(deadline_ms - now_ms, 0), [this] { run_due_tasks(); });
      return;
    }
    Task task = std::move(queue_->tasks.extract(queue_->tasks.begin()).mapped());
    lock.unlock();
    std::exchange(task, {})();
    lock.lock();
  }
}

} // namespace beck::net
