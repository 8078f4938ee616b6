#include "pipeline/workers/shell_command.h"

#include "base/clock.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <sys/mman.h>
#include <sys/wait.h>

namespace beck::pipeline {
namespace {

/// Nothing tells of the end of a process group, so it is looked for.
constexpr int64_t process_group_check_ms = 20;

Error memory_file_error(int error_number) {
  return {.message = describe_errno(error_number), .cause = std::errc(error_number)};
}

/// Unlike a pipe, a file in memory needs no feeding, and the command is free not to read it.
Result<Descriptor> file_holding(ByteView contents) {
  Descriptor file(::memfd_create("beck-value", MFD_CLOEXEC));
  if (!file) {
    return memory_file_error(errno);
  }
  for (off_t done = 0; done < std::ssize(contents);) {
    const ssize_t count = ::pwrite(file.number(), &contents[done], contents.size() - done, done);
    if (count < 0 && errno != EINTR) {
      return memory_file_error(errno);
    }
    done += std::max<ssize_t>(count, 0);
  }
  return file;
}

} // namespace

ShellCommand::ShellCommand(net::EventLoop& loop, const CommandOptions& options,
                           Callback<void(Exit)> on_exit)
    : options_(options), on_exit_(std::move(on_exit)), stderr_(loop), timer_(loop),
      child_watcher_(loop, SIGCHLD, [this] { reap(); }) {
  // The command inherits these. Outside the terminal's foreground group it would otherwise be
  // stopped for good by a read, or by a write under `stty tostop`.
  std::signal(SIGTTIN, SIG_IGN);
  std::signal(SIGTTOU, SIG_IGN);
}

Status ShellCommand::start(ByteView input, Variables variables) {
  BECK_INVARIANT(pid_ == 0);
  BECK_ASSIGN(const Descriptor file, file_holding(input));
  Descriptor error;
  if (options_.keeps_stderr) {
    BECK_ASSIGN(error, stderr_.open());
  }
  const auto shell = start_shell(options_.text, {.input = file.number(),
                                                 .error = error ? error.number() : STDERR_FILENO,
                                                 .variables = std::move(variables)});
  error = {};
  if (!shell) {
    stderr_.close();
    return shell.error();
  }
  pid_ = *shell;
  wait_status_.reset();
  has_timed_out_ = false;
  if (options_.timeout_ms) {
    timer_.start(*options_.timeout_ms, [this] { on_timeout(); });
  }
  return {};
}

void ShellCommand::abandon() {
  timer_.cancel();
  stderr_.close();
  if (pid_ != 0) {
    ::kill(-std::exchange(pid_, 0), has_timed_out_ ? SIGKILL : SIGTERM);
  }
}

void ShellCommand::reap() {
  int status = 0;
  if (pid_ == 0 || wait_status_ || ::waitpid(pid_, &status, WNOHANG) != pid_) {
    return;
  }
  wait_status_ = status;
  if (!has_timed_out_) {
    report();
  }
}

void ShellCommand::on_timeout() {
  // It may have ended in time while this process was stopped or busy.
  if (int status = 0; ::waitpid(pid_, &status, WNOHANG) == pid_) {
    wait_status_ = status;
    report();
    return;
  }
  has_timed_out_ = true;
  ::kill(-pid_, SIGTERM);
  ::kill(-pid_, SIGCONT); // A stopped process handles no SIGTERM.
  await_group(steady_clock_ms() + options_.kill_delay_ms);
}

/// The shell's children may outlive it, and the next try must not run beside them.
void ShellCommand::await_group(int64_t kill_at_ms) {
  const bool is_late = steady_clock_ms() >= kill_at_ms;
  const bool is_gone = ::kill(-pid_, is_late ? SIGKILL : 0) != 0;
  if (wait_status_ && (is_gone || is_late)) {
    report();
  } else {
    timer_.start(process_group_check_ms, [this, kill_at_ms] { await_group(kill_at_ms); });
  }
}

void ShellCommand::report() {
  pid_ = 0;
  timer_.cancel();
  const auto tell = [this](std::string tail) {
    on_exit_({.wait_status = *wait_status_,
              .has_timed_out = has_timed_out_,
              .stderr_tail = std::move(tail)});
  };
  if (options_.keeps_stderr) {
    stderr_.finish(tell);
  } else {
    tell("");
  }
}

} // namespace beck::pipeline
