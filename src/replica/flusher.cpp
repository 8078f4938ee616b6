#include "replica/flusher.h"

#include "base/clock.h"
#include "replica/partition.h"

#include <thread>

namespace beck::replica {
namespace {

/// How long flushes that run in turn may be expected to take in all.
constexpr int64_t max_turn_ns = 400'000;
/// How long one may keep the queue waiting, as when its disk hangs.
constexpr int64_t max_stall_ms = 20;

} // namespace

void Flusher::request(std::shared_ptr<Partition> partition, int64_t delay_ns) {
  const Lock lock(mutex_);
  ++request_count_;
  queue_.push_back({std::move(partition), delay_ns > 0 ? steady_clock_ns() + delay_ns : 0});
  if (is_served_) {
    watch_for_stall();
  } else {
    hand_over();
  }
}

void Flusher::hand_over() {
  ++call_;
  busy_since_ms_.reset();
  is_served_ = !queue_.empty();
  if (is_served_) {
    threads_.post([this, call = call_] { serve_queue(call); });
  }
}

void Flusher::watch_for_stall() {
  if (queue_.empty() || std::exchange(is_watched_, true)) {
    return;
  }
  scheduler_.after(max_stall_ms, [this] {
    const Lock lock(mutex_);
    is_watched_ = false;
    if (busy_since_ms_ && steady_clock_ms() - *busy_since_ms_ >= max_stall_ms) {
      hand_over();
    }
    watch_for_stall();
  });
}

void Flusher::serve_queue(int64_t call) {
  Lock lock(mutex_);
  while (call == call_) {
    busy_since_ms_ = steady_clock_ms();
    if (queue_.empty()) {
      hand_over();
    } else if (const int64_t due_ns = std::exchange(queue_.front().due_ns, 0); due_ns > 0) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::nanoseconds(due_ns - steady_clock_ns()));
      lock.lock();
    } else if (queue_.size() > storage::max_separate_flushes) {
      flush_all(lock);
      lock.lock();
    } else {
      flush_first(lock, call);
      lock.lock();
    }
  }
}

void Flusher::flush_all(Lock& lock) {
  std::deque<Request> requests = std::exchange(queue_, {});
  lock.unlock();
  std::vector<std::shared_ptr<Partition>> partitions;
  std::vector<storage::Flush> flushes;
  for (Request& request : requests) {
    if (auto planned = request.partition->begin_flush()) {
      partitions.push_back(std::move(request.partition));
      flushes.push_back(std::move(planned->flush));
    }
  }
  const std::vector<Status> outcomes = storage::run_flushes(flushes);
  for (size_t i = 0; i < partitions.size(); ++i) {
    partitions[i]->end_flush(flushes[i], outcomes[i]);
  }
}

void Flusher::flush_first(Lock& lock, int64_t call) {
  const std::shared_ptr<Partition> partition = std::move(queue_.front().partition);
  const int64_t share_ns = max_turn_ns / std::ssize(queue_);
  queue_.pop_front();
  lock.unlock();
  if (const auto planned = partition->begin_flush()) {
    if (planned->expected_ns > share_ns) {
      const Lock handing(mutex_);
      if (call == call_) {
        hand_over();
      }
    }
    partition->end_flush(planned->flush, planned->flush.run());
  }
}

} // namespace beck::replica
