#pragma once

#include "base/worker_pool.h"
#include "net/event_loop.h"

namespace beck::net {

/// An event loop and the thread that runs it.
class LoopThread {
public:
  explicit LoopThread(const std::string& name)
      : thread_([this, name] {
          name_this_thread(name);
          loop_.run();
        }) {}
  ~LoopThread() { join(); }

  EventLoop& loop() { return loop_; }

  /// Ends the thread after the tasks posted so far. What is on the loop then belongs to the caller,
  /// and tasks posted later are dropped with the loop.
  void join() {
    if (thread_.joinable()) {
      loop_.stop();
      thread_.join();
    }
  }

private:
  EventLoop loop_;
  std::thread thread_;
};

} // namespace beck::net
