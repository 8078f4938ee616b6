#pragma once

#include "base/executor.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace beck {

/// Threads for work that blocks, started only when there is some. Tasks start in the order posted,
/// so a pool of one thread is a queue.
class WorkerPool final : public Executor {
public:
  WorkerPool(std::string thread_name, size_t max_threads);
  ~WorkerPool() override { finish(); }

  void post(Task task) override;

  /// Runs what is queued and ends the threads. Tasks posted from now on are dropped.
  void finish();

private:
  void work();

  const std::string thread_name_;
  const size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> tasks_;
  std::vector<std::thread> threads_;
  size_t idle_threads_ = 0;
  bool finishing_ = false;
};

/// The name that `top` and debuggers show for the calling thread, up to 15 characters.
void name_this_thread(const std::string& name);

} // namespace beck
