#pragma once

#include "pipeline/output/output_watcher.h"
#include "pipeline/workers/shell_command.h"
#include "pipeline/workers/work_item.h"

#include <deque>

namespace beck::pipeline {

/// How one run of the command for one record has ended.
struct CommandOutcome {
  enum class Kind : uint8_t {
    succeeded,
    failed,
    bad_data,     ///< a failure with EX_DATAERR, which says that no further try would help
    not_found,    ///< the shell could not find the command, so no record would fare better
    not_runnable, ///< the shell found the command and could not run it
  };

  Kind kind = Kind::succeeded;
  /// For a failure: "exit status 3", "signal 9" or "timed out after 30s".
  std::string description;
  /// With CommandOptions::keeps_stderr.
  std::string stderr_tail;
  /// For a failure: standard output has lost its reader, which may be what ended the command.
  bool is_output_closed = false;

  bool has_succeeded() const { return kind == Kind::succeeded; }
  bool is_command_unusable() const { return kind == Kind::not_found || kind == Kind::not_runnable; }

  /// "the command failed for offset 5 of orders-0 (exit status 3)".
  std::string describe_failure(const WorkItem& item) const;
  /// If is_command_unusable(). `fate` says what becomes of the record: "left uncommitted".
  Error unusable_command_error(const WorkItem& item, std::string_view fate) const;
};

struct ExecOptions {
  CommandOptions command;
  /// How many commands may run at a time.
  int32_t jobs = 1;
  /// Changes to their environment, besides the variables that describe the record.
  Variables variables;
};

/// The engine of --exec: it runs one command through `sh -c` for each record that it is given, for
/// several at a time. The command gets the record's value on standard input, and the rest in its
/// environment. Committing, acknowledging and retrying are up to the caller. It lives on one loop.
class ExecWorkers {
public:
  using Done = Callback<void(const CommandOutcome&)>;

  /// `on_output_closed` runs once, if the reader of standard output, which the commands share, goes
  /// away.
  ExecWorkers(net::EventLoop& loop, ExecOptions options, Task on_output_closed);

  int64_t busy_count() const;
  int64_t idle_count() const { return std::ssize(workers_) - busy_count(); }

  /// A worker must be idle. `done` runs on a later turn of the loop, when that worker is idle
  /// again. An error means that the system cannot start a process, and then `done` never runs.
  Status start(const WorkItem& item, Done done);

  /// Sends SIGTERM to the running commands. All workers are idle at once, and no `done` runs.
  void abandon();

private:
  struct Worker {
    Worker(net::EventLoop& loop, const CommandOptions& options);
    void finish(CommandOutcome outcome);

    ShellCommand command;
    /// Reports a record for which no command could be started.
    net::Timer failure_timer;
    /// Set while the worker is busy.
    Done done;
  };

  const ExecOptions options_;
  std::deque<Worker> workers_;
  OutputWatcher output_watcher_;
};

} // namespace beck::pipeline
