#pragma once

#include "base/executor.h"
#include "net/scheduler.h"

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

namespace beck::replica {

class Partition;

/// Runs the flushes of all of a broker's partitions, so that they share the disk's syncs. Any
/// thread may call it, under a partition's lock too.
///
/// A flush is planned only when its turn comes, and covers all that has been written by then. Quick
/// ones run in turn on one thread, which lets more writes gather for each. One that is expected to
/// keep the queue waiting, or turns out to, leaves the queue to another thread. A long queue is
/// served by one sync of the whole file system.
class Flusher {
public:
  /// `threads` should have storage::max_separate_flushes of them, and finish before this goes.
  Flusher(Executor& threads, net::Scheduler& scheduler)
      : threads_(threads), scheduler_(scheduler) {}

  /// Calls Partition::begin_flush() and end_flush(), no sooner than `delay_ns` from now. That holds
  /// up the flushes behind it, and so must be short.
  void request(std::shared_ptr<Partition> partition, int64_t delay_ns);
  /// How many requests there have been.
  int64_t request_count() const { return request_count_; }

private:
  struct Request {
    std::shared_ptr<Partition> partition;
    int64_t due_ns = 0;
  };
  using Lock = std::unique_lock<std::mutex>;

  // These need the lock. Those that are given it return without it, so that no partition or file
  // is destroyed under it.
  /// Takes the queue from the thread that serves it, for another if anything waits.
  void hand_over();
  void watch_for_stall();
  void flush_all(Lock& lock);
  void flush_first(Lock& lock, int64_t call);

  void serve_queue(int64_t call);

  Executor& threads_;
  net::Scheduler& scheduler_;
  std::atomic<int64_t> request_count_ = 0;
  std::mutex mutex_;
  std::deque<Request> queue_;
  /// The number of the call of serve_queue() whose queue it is, and whether there is such a call.
  int64_t call_ = 0;
  bool is_served_ = false;
  /// When that call began its latest flush. Nothing until it has a thread.
  std::optional<int64_t> busy_since_ms_;
  bool is_watched_ = false;
};

} // namespace beck::replica
