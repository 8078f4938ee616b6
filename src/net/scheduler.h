#pragma once

#include "net/watchers.h"

#include <map>

namespace beck::net {

/// Runs tasks on a loop after a delay, all on one timer. It must outlive the loop's last run.
class Scheduler {
public:
  explicit Scheduler(EventLoop& loop) : loop_(loop), timer_(loop) {}

  /// Any thread may call this. A task cannot be cancelled, so it checks whether it is still wanted.
  void after(int64_t delay_ms, Task task);

private:
  void run_due_tasks();

  EventLoop& loop_;
  Timer timer_;
  std::multimap<int64_t, Task> tasks_by_deadline_;
};

} // namespace beck::net
