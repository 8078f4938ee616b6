#pragma once

#include "base/executor.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace beck::replica {

class Partition;

/// Runs the flushes of all of a broker's partitions, so that they share the disk's syncs. Any
/// thread may call it, under a partition's lock too.
///
/// A flush is planned only when its turn comes, and covers all that has been written by then. Quick
/// ones run in turn on one thread, which lets more writes gather for each. One that is expected to
/// keep the queue waiting leaves the queue to another thread. A long queue is served by one sync of
/// the whole file system.
class Flusher {
public:
  /// `threads` should have storage::max_separate_flushes of them, and finish before this goes.
  explicit Flusher(Executor& threads) : threads_(threads) {}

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

  void serve_queue();
  /// These are called with the lock, and let go of it meanwhile.
  void flush_all(Lock& lock);
  /// False if another thread now serves the queue.
  bool flush_first(Lock& lock);

  Executor& threads_;
  std::atomic<int64_t> request_count_ = 0;
  std::mutex mutex_;
  std::deque<Request> queue_;
  /// Whether a thread is in serve_queue(), or on its way there.
  bool is_served_ = false;
};

} // namespace beck::replica
