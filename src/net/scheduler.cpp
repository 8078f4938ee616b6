#include "net/scheduler.h"

#include "base/clock.h"

#include <algorithm>

namespace beck::net {

void Scheduler::after(int64_t delay_ms, Task task) {
  const int64_t deadline_ms = steady_clock_ms() + std::min(delay_ms, INT64_MAX / 2);
  loop_.post([this, deadline_ms, task = std::move(task)]() mutable {
    tasks_by_deadline_.emplace(deadline_ms, std::move(task));
    run_due_tasks();
  });
}

void Scheduler::run_due_tasks() {
  const int64_t now_ms = steady_clock_ms();
  while (!tasks_by_deadline_.empty()) {
    const auto first = tasks_by_deadline_.begin();
    if (first->first > now_ms) {
      timer_.start(first->first - now_ms, [this] { run_due_tasks(); });
      return;
    }
    tasks_by_deadline_.extract(first).mapped()();
  }
}

} // namespace beck::net
