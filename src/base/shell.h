#pragma once

#include "base/child_process.h"
#include "base/descriptor.h"
#include "base/result.h"

#include <sys/types.h>

// Starting a line of shell. Any thread may call these, and an error has the errno.

namespace beck {

struct ShellOptions {
  /// The descriptors of this process that become the command's standard streams. The caller still
  /// owns them. A standard stream of this process may only be given as a lower or the same one.
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int error = STDERR_FILENO;
  /// Changes to this process's environment. If they make it too large, the error is E2BIG.
  Variables variables;
  /// Makes the shell the leader of a new process group, which Ctrl-C does not reach and which
  /// cannot read from the terminal.
  bool has_own_group = true;
};

/// Starts `/bin/sh -c command`. The caller waits for the process.
Result<pid_t> start_shell(std::string command, const ShellOptions& options);

/// No child inherits either end, unless ShellOptions names it.
struct Pipe {
  static Result<Pipe> open();

  Descriptor read_end;
  Descriptor write_end;
};

} // namespace beck
