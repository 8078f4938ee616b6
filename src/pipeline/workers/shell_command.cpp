#include "pipeline/workers/shell_command.h"

#include "base/child_process.h"
#include "base/descriptor.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace beck::pipeline {
namespace {

Error cannot_start(int error_number) {
  return {.message = "cannot start the command: " + describe_errno(error_number),
          .cause = std::errc(error_number)};
}

/// Unlike a pipe, a file in memory needs no feeding, and the command is free not to read it.
Result<Descriptor> file_holding(ByteView contents) {
  Descriptor file(::memfd_create("beck-value", MFD_CLOEXEC));
  if (!file) {
    return cannot_start(errno);
  }
  for (off_t done = 0; done < std::ssize(contents);) {
    const ssize_t count = ::pwrite(file.number(), &contents[done], contents.size() - done, done);
    if (count < 0 && errno != EINTR) {
      return cannot_start(errno);
    }
    done += std::max<ssize_t>(count, 0);
  }
  return file;
}

} // namespace

ShellCommand::ShellCommand(net::EventLoop& loop, std::string text, Callback<void(int)> on_exit)
    : text_(std::move(text)), on_exit_(std::move(on_exit)),
      child_watcher_(loop, SIGCHLD, [this] { reap(); }) {
  // The command inherits these. Outside the terminal's foreground group it would otherwise be
  // stopped for good by a read, or by a write under `stty tostop`.
  std::signal(SIGTTIN, SIG_IGN);
  std::signal(SIGTTOU, SIG_IGN);
}

Status ShellCommand::start(ByteView input, std::vector<std::string> environment) {
  BECK_INVARIANT(!is_running());
  BECK_ASSIGN(const Descriptor file, file_holding(input));
  const std::vector<char*> variables = pointers_to(environment);
  char name[] = "sh";
  char option[] = "-c";
  char* const words[] = {name, option, text_.data(), nullptr};

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, file.number(), STDIN_FILENO);
  // This process ignores SIGPIPE, which the command's own pipelines rely on.
  sigset_t restored;
  ::sigemptyset(&restored);
  ::sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t pid = 0;
  const int code = ::posix_spawn(&pid, "/bin/sh", &actions, &attributes, words, variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) {
    return cannot_start(code);
  }
  pid_ = pid;
  return {};
}

void ShellCommand::abandon() {
  if (is_running()) {
    ::kill(-std::exchange(pid_, 0), SIGTERM);
  }
}

void ShellCommand::reap() {
  int status = 0;
  if (!is_running() || ::waitpid(pid_, &status, WNOHANG) != pid_) {
    return;
  }
  pid_ = 0;
  on_exit_(status);
}

} // namespace beck::pipeline
