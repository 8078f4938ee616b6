#pragma once

#include "base/result.h"
#include "net/watchers.h"

#include <sys/types.h>

namespace beck::cmd {

/// Runs one command at a time through `sh -c`, without holding up the loop. The command shares
/// standard output and standard error, but has its own process group, which Ctrl-C does not reach.
class ShellCommand {
public:
  /// `on_exit` gets success for status 0, and otherwise "exit status 3" or "signal 9". If the
  /// shell could not find or run the command, the error has ENOENT or EACCES.
  ShellCommand(net::EventLoop& loop, std::string text, Callback<void(const Status&)> on_exit);

  /// An error has the errno, which is E2BIG if the environment is more than the system passes on.
  Status start(ByteView input, std::vector<std::string> environment);
  bool is_running() const { return pid_ != 0; }
  /// That of the last command, unless a signal ended it.
  std::optional<int> exit_status() const { return exit_status_; }
  /// Sends SIGTERM to the shell and what it has started, and no longer waits for it.
  void abandon();

private:
  void reap();

  std::string text_;
  Callback<void(const Status&)> on_exit_;
  pid_t pid_ = 0;
  std::optional<int> exit_status_;
  net::SignalWatcher child_watcher_;
};

} // namespace beck::cmd
