#pragma once

#include "base/buffer.h"
#include "base/executor.h"

#include <mutex>
#include <vector>

struct uv_loop_s;
struct uv_async_s;

namespace beck::net {

/// One libuv loop. Apart from post() and stop(), it and everything made on it belong to the thread
/// that runs it, and must be destroyed before it.
class EventLoop final : public Executor {
public:
  EventLoop();
  ~EventLoop() override;

  /// Handles events until stop(). It may be called again afterwards, but not from a callback.
  void run();
  /// Waits for one round of events and handles it, for callers that wait on a condition.
  void run_once();
  /// Handles the events that are ready, without waiting.
  void poll();

  void post(Task task) override;
  /// Ends run() after the tasks posted so far.
  void stop();

  uv_loop_s* native() { return loop_.get(); }

  // Connections share a few read buffers, so that an idle one holds none.
  std::shared_ptr<Buffer> borrow_buffer();
  /// A buffer that someone else still holds is left to them.
  void return_buffer(std::shared_ptr<Buffer> buffer);

private:
  void run_posted_tasks();

  std::unique_ptr<uv_loop_s> loop_;
  std::unique_ptr<uv_async_s> wake_;
  std::mutex mutex_;
  std::vector<Task> posted_;
  std::vector<std::shared_ptr<Buffer>> spare_buffers_;
};

} // namespace beck::net
