#include "pipeline/io_thread.h"

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace beck::pipeline {

struct IoThread::Shared {
  std::mutex mutex;
  std::condition_variable wake;
  /// Null once the owner is gone.
  Executor* loop = nullptr;
  Task work;
  Task then;

  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      wake.wait(lock, [this] { return work || loop == nullptr; });
      if (loop == nullptr) {
        return;
      }
      const Task task = std::exchange(work, {});
      lock.unlock();
      task();
      lock.lock();
      if (loop != nullptr) {
        loop->post(std::exchange(then, {}));
      }
    }
  }
};

IoThread::IoThread(Executor& loop) : shared_(std::make_shared<Shared>()) {
  shared_->loop = &loop;
  // Left to the loop's thread, signals are seen in order: a signal before the end of a command that
  // it killed.
  sigset_t watched;
  sigset_t before;
  ::sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) {
    ::sigaddset(&watched, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &watched, &before);
  std::thread([shared = shared_] { shared->serve(); }).detach();
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

IoThread::~IoThread() {
  const std::lock_guard lock(shared_->mutex);
  shared_->loop = nullptr;
  shared_->then = {};
  shared_->wake.notify_one();
}

void IoThread::run(Task work, Task then) {
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->work = std::move(work);
    shared_->then = lifetime_.guard(std::move(then));
  }
  shared_->wake.notify_one();
}

} // namespace beck::pipeline
