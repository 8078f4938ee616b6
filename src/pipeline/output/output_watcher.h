#pragma once

#include "base/descriptor.h"
#include "pipeline/io_thread.h"

namespace beck::pipeline {

/// Notices that the reader of standard output has gone, even while nothing is written. For as long
/// as it exists it holds standard output open.
class OutputWatcher {
public:
  /// `on_closed` runs on the loop, once.
  OutputWatcher(Executor& loop, Task on_closed);
  ~OutputWatcher();

  /// It may be true before `on_closed` has run.
  static bool is_closed();

private:
  /// An eventfd that ends the thread's wait.
  std::shared_ptr<Descriptor> cancel_;
  IoThread thread_;
};

} // namespace beck::pipeline
