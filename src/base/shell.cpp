#include "base/shell.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>

namespace beck {

Result<pid_t> start_shell(std::string command, const ShellOptions& options) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (const auto& [from, to] :
       {std::pair(options.input, STDIN_FILENO), std::pair(options.output, STDOUT_FILENO),
        std::pair(options.error, STDERR_FILENO)}) {
    if (from != to) {
      ::posix_spawn_file_actions_adddup2(&files, from, to);
    }
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  // This process ignores SIGPIPE, which the command's own pipelines rely on.
  ::sigaddset(&signals, SIGPIPE);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(
      &attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                      (options.has_own_group ? POSIX_SPAWN_SETPGROUP : 0)));

  std::vector<std::string> words = {"sh", "-c", std::move(command)};
  std::vector<std::string> environment = environment_with(options.variables);
  pid_t shell = 0;
  const int code = ::posix_spawn(&shell, "/bin/sh", &files, &attributes, pointers_to(words).data(),
                                 pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (code != 0) {
    return Error{.message = describe_errno(code), .cause = std::errc(code)};
  }
  return shell;
}

Result<Pipe> Pipe::open() {
  int ends[2] = {-1, -1};
  if (::pipe2(ends, O_CLOEXEC) != 0) {
    const int code = errno;
    return Error{.message = describe_errno(code), .cause = std::errc(code)};
  }
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

} // namespace beck
