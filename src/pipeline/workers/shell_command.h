#pragma once

#include "pipeline/workers/stderr_relay.h"

namespace beck::pipeline {

struct CommandOptions {
  /// For `sh -c`.
  std::string text;
  /// After this long the command's process group gets SIGTERM, and `kill_delay_ms` later SIGKILL.
  std::optional<int64_t> timeout_ms;
  int64_t kill_delay_ms = 5'000;
  /// Whether the end of its standard error is wanted. That stream is then a pipe.
  bool keeps_stderr = false;
};

/// Runs one command at a time through `sh -c`, without holding up the loop. What the command writes
/// goes to standard output and standard error. It has its own process group, which Ctrl-C does not
/// reach.
class ShellCommand {
public:
  struct Exit {
    /// The shell's, as waitpid(2) gives it.
    int wait_status = 0;
    /// Its whole process group has then ended, or has been sent SIGKILL.
    bool has_timed_out = false;
    std::string stderr_tail;
  };

  /// `options` outlive the command.
  ShellCommand(net::EventLoop& loop, const CommandOptions& options, Callback<void(Exit)> on_exit);

  /// An error has the errno, which is E2BIG if the environment is more than the system passes on.
  Status start(ByteView input, Variables variables);
  /// Sends SIGTERM to the shell and what it has started, or SIGKILL if they have timed out already,
  /// and no longer waits for them.
  void abandon();

private:
  void reap();
  void on_timeout();
  void await_group(int64_t kill_at_ms);
  void report();

  const CommandOptions& options_;
  Callback<void(Exit)> on_exit_;
  /// The shell and its process group, or 0 once there is nothing more to wait for.
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
  bool has_timed_out_ = false;
  StderrRelay stderr_;
  net::Timer timer_;
  net::SignalWatcher child_watcher_;
};

} // namespace beck::pipeline
