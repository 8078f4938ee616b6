#pragma once

#include "base/result.h"
#include "net/watchers.h"

#include <sys/types.h>

namespace beck::pipeline {

/// Runs one command at a time through `sh -c`, without holding up the loop. The command shares
/// standard output and standard error, but has its own process group, which Ctrl-C does not reach.
class ShellCommand {
public:
  /// `on_exit` gets the status as waitpid(2) gives it.
  ShellCommand(net::EventLoop& loop, std::string text, Callback<void(int wait_status)> on_exit);

  /// An error has the errno, which is E2BIG if the environment is more than the system passes on.
  Status start(ByteView input, std::vector<std::string> environment);
  bool is_running() const { return pid_ != 0; }
  /// Sends SIGTERM to the shell and what it has started, and no longer waits for it.
  void abandon();

private:
  void reap();

  std::string text_;
  Callback<void(int)> on_exit_;
  pid_t pid_ = 0;
  net::SignalWatcher child_watcher_;
};

} // namespace beck::pipeline
