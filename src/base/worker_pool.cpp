#include "base/worker_pool.h"

#include <pthread.h>

namespace beck {

WorkerPool::WorkerPool(std::string thread_name, size_t max_threads)
    : thread_name_(std::move(thread_name)), max_threads_(max_threads) {}

void WorkerPool::post(Task task) {
  const std::lock_guard lock(mutex_);
  if (finishing_) {
    return;
  }
  tasks_.push_back(std::move(task));
  if (tasks_.size() > idle_threads_ && threads_.size() < max_threads_) {
    threads_.emplace_back([this] { work(); });
  }
  wake_.notify_one();
}

void WorkerPool::finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
  threads_.clear();
}

void WorkerPool::work() {
  name_this_thread(thread_name_);
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_threads_;
    wake_.wait(lock, [this] { return finishing_ || !tasks_.empty(); });
    --idle_threads_;
    if (tasks_.empty()) {
      return;
    }
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void name_this_thread(const std::string& name) {
  pthread_setname_np(pthread_self(), name.substr(0, 15).c_str());
}

} // namespace beck
