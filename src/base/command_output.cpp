#include "base/command_output.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/exit_status.h"
#include "base/readable.h"
#include "base/shell.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

namespace beck {
namespace {

constexpr int64_t max_unattended_ms = 30'000;
constexpr int64_t max_attended_ms = 300'000;

/// Starts the command with no input, and with its output going to `pipe`. Only a process in the
/// terminal's own group may read from the terminal.
Result<pid_t> start_printing_to(Descriptor& pipe, std::string command, bool has_own_group) {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!nothing) {
    return failure("{}", describe_errno(errno));
  }
  BECK_ASSIGN(Pipe ends, Pipe::open());
  pipe = std::move(ends.read_end);
  ::fcntl(pipe.number(), F_SETFL, O_NONBLOCK);
  return start_shell(std::move(command), {.input = nothing.number(),
                                          .output = ends.write_end.number(),
                                          .has_own_group = has_own_group});
}

Error too_much_output() {
  return failure("it prints more than 1 MiB");
}

/// Reads until the child has ended. An agent that it leaves running may keep the pipe open.
Result<int> await_child(pid_t child, const Descriptor& pipe, int64_t limit_ms,
                        std::string& output) {
  constexpr int pause_ms = 10;
  const int64_t deadline_ms = steady_clock_ms() + limit_ms;
  for (bool is_open = true;;) {
    int status = 0;
    const bool has_ended = ::waitpid(child, &status, WNOHANG) != 0;
    char buffer[16 * kibibyte];
    for (ssize_t count = 0;
         is_open && (count = ::read(pipe.number(), buffer, sizeof buffer)) >= 0;) {
      is_open = count > 0;
      if (std::ssize(output.append(buffer, count)) > mebibyte) {
        break;
      }
    }
    if (has_ended) {
      return status;
    }
    if (std::ssize(output) > mebibyte) {
      return too_much_output();
    }
    if (steady_clock_ms() >= deadline_ms) {
      return failure("it has not ended within {}", readable_duration(limit_ms));
    }
    pollfd readable{.fd = is_open ? pipe.number() : -1, .events = POLLIN};
    ::poll(&readable, 1, is_open ? pause_ms : 1);
  }
}

} // namespace

Result<std::string> output_of_command(std::string command) {
  const bool is_attended = ::isatty(STDERR_FILENO) != 0;
  const bool has_terminal = static_cast<bool>(Descriptor(::open("/dev/tty", O_RDONLY | O_CLOEXEC)));
  Descriptor pipe;
  const Result<pid_t> started = start_printing_to(pipe, std::move(command), !has_terminal);
  if (!started) {
    return failure("it cannot be started: {}", started.error().message);
  }
  const pid_t child = *started;
  std::string output;
  const Result<int> status =
      await_child(child, pipe, is_attended ? max_attended_ms : max_unattended_ms, output);
  if (!status) {
    ::kill(has_terminal ? child : -child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    return status.error();
  }
  if (*status != 0) {
    return failure("it has ended with status {}", WIFEXITED(*status)
                                                      ? WEXITSTATUS(*status)
                                                      : signal_exit_status(WTERMSIG(*status)));
  }
  return std::ssize(output) > mebibyte ? too_much_output() : Result<std::string>(std::move(output));
}

} // namespace beck
