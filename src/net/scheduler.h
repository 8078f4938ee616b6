#pragma once

#include "net/watchers.h"

namespace beck::net {

/// Runs tasks on a loop after a delay, all on one timer. Any thread may call it. It must outlive
/// the loop's last run.
class Scheduler {
  struct Queue;
  /// A deadline on the steady clock, and a serial number.
  using Place = std::pair<int64_t, uint64_t>;

public:
  /// Owns a task that has yet to run: destroying or replacing the handle cancels the task, and
  /// frees what that holds. From another thread than the loop's it may come too late to prevent the
  /// run. It may outlive the scheduler.
  class Handle {
  public:
    Handle() = default;
    Handle(Handle&&) noexcept = default;
    Handle& operator=(Handle&& other) noexcept;
    ~Handle() { cancel(); }

    void cancel();

  private:
    friend class Scheduler;

    std::weak_ptr<Queue> queue_;
    Place place_;
  };

  explicit Scheduler(EventLoop& loop);

  /// For a task that belongs to something which may end first.
  [[nodiscard]] Handle schedule(int64_t delay_ms, Task task);
  /// For a task that is wanted whatever happens meanwhile.
  void after(int64_t delay_ms, Task task) { add(delay_ms, std::move(task)); }

private:
  Place add(int64_t delay_ms, Task task);
  void run_due_tasks();

  EventLoop& loop_;
  Timer timer_;
  const std::shared_ptr<Queue> queue_;
};

} // namespace beck::net
