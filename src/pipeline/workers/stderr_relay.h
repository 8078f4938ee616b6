#pragma once

#include "base/shell.h"
#include "net/watchers.h"
#include "pipeline/io_thread.h"

namespace beck::pipeline {

/// Passes one command's standard error at a time on to this process's own, and keeps its end. A
/// reader that stalls holds up the command, and not the loop. It lives on one loop.
class StderrRelay {
public:
  static constexpr size_t max_tail_bytes = 4096;

  explicit StderrRelay(net::EventLoop& loop) : loop_(loop) {}

  /// Gives the descriptor for the command, which the caller closes once the command has it.
  Result<Descriptor> open();
  /// After the command has ended. `done` gets the last bytes that it wrote, once all of them have
  /// been passed on, which may be at once. It does not wait for a child that the command has left
  /// running.
  void finish(Callback<void(std::string tail)> done);
  /// Stops relaying, and drops a `done` that waits. Whoever still writes to the pipe gets a cat(1)
  /// as its reader, and so may outlive this process without a SIGPIPE.
  void close();

private:
  void read(size_t max_bytes);
  void advance();

  net::EventLoop& loop_;
  Descriptor pipe_;
  std::optional<net::ReadinessWatcher> watcher_;
  /// Started by the first write.
  std::optional<IoThread> writer_;
  bool is_writing_ = false;
  std::string unwritten_;
  std::string tail_;
  Callback<void(std::string)> done_;
};

} // namespace beck::pipeline
