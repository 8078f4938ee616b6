#pragma once

#include "base/callback.h"

namespace beck {

/// Somewhere to run a task later: an event loop or worker threads.
class Executor {
public:
  virtual ~Executor() = default;

  /// Any thread may call this. The task never runs inside the call.
  virtual void post(Task task) = 0;
};

} // namespace beck
