#pragma once

#include "cmd/cli/io_thread.h"

namespace beck::cmd {

/// Notices that the reader of standard output has gone, even while nothing is written.
class OutputWatcher {
public:
  /// `on_closed` runs on the loop, once.
  OutputWatcher(Executor& loop, Task on_closed);

  /// It may be true before `on_closed` has run.
  static bool is_closed();

private:
  IoThread thread_;
};

} // namespace beck::cmd
