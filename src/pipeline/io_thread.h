#pragma once

#include "base/executor.h"

namespace beck::pipeline {

/// A thread for a call on a standard stream that may block for ever. Those streams may be files, or
/// be shared with other processes, so they cannot be made non-blocking and watched by the loop.
///
/// Destroying it abandons a call that is still blocked, so `work` must own all that it uses.
class IoThread {
public:
  explicit IoThread(Executor& loop);
  IoThread(const IoThread&) = delete;
  ~IoThread();

  /// Runs `work` on the thread and then `then` on the loop. One may be outstanding at a time.
  void run(Task work, Task then);

private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Lifetime lifetime_;
};

} // namespace beck::pipeline
