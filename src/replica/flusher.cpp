#include "replica/flusher.h"

#include "base/clock.h"
#include "replica/partition.h"

#include <thread>

namespace beck::replica {
namespace {

/// How long flushes that run in turn may be expected to take in all.
constexpr int64_t max_turn_ns = 1'000'000;

} // namespace

void Flusher::request(std::shared_ptr<Partition> partition, int64_t delay_ns) {
  const Lock lock(mutex_);
  ++request_count_;
  queue_.push_back({std::move(partition), delay_ns > 0 ? steady_clock_ns() + delay_ns : 0});
  if (!std::exchange(is_served_, true)) {
    threads_.post([this] { serve_queue(); });
  }
}

void Flusher::serve_queue() {
  Lock lock(mutex_);
  while (!queue_.empty()) {
    if (const int64_t due_ns = std::exchange(queue_.front().due_ns, 0); due_ns > 0) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::nanoseconds(due_ns - steady_clock_ns()));
      lock.lock();
    }
    if (queue_.size() > storage::max_separate_flushes) {
      flush_all(lock);
    } else if (!flush_first(lock)) {
      return;
    }
  }
  is_served_ = false;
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
  lock.lock();
}

bool Flusher::flush_first(Lock& lock) {
  const std::shared_ptr<Partition> partition = std::move(queue_.front().partition);
  queue_.pop_front();
  const auto count = static_cast<int64_t>(queue_.size() + 1);
  lock.unlock();
  const auto planned = partition->begin_flush();
  const bool leaves_queue = planned && planned->expected_ns > max_turn_ns / count;
  if (leaves_queue) {
    lock.lock();
    is_served_ = !queue_.empty();
    if (is_served_) {
      threads_.post([this] { serve_queue(); });
    }
    lock.unlock();
  }
  if (planned) {
    partition->end_flush(planned->flush, planned->flush.run());
  }
  lock.lock();
  return !leaves_queue || !std::exchange(is_served_, true);
}

} // namespace beck::replica
