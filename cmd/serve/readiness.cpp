#include "cmd/serve/readiness.h"

#include "base/exit_status.h"
#include "base/log_format.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

namespace beck::cmd {
namespace {

void notify_systemd(std::string path) {
  constexpr std::string_view message = "READY=1";
  // An at sign stands for the zero that starts an abstract address.
  path[0] = path[0] == '@' ? '\0' : path[0];
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = path.copy(address.sun_path, sizeof address.sun_path);
  const Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (sendto(socket.number(), message.data(), message.size(), 0,
             reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) < 0) {
    log_warning("cannot report readiness to $NOTIFY_SOCKET ({})", describe_errno(errno));
  }
}

/// Whoever reads the parent's output would otherwise wait for the daemon to end.
void leave_standard_streams() {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  const char* directory = std::getenv("LOG_DIR");
  const std::string path =
      directory != nullptr ? fmt::format("{}/beck.log", directory) : "/dev/null";
  const Descriptor log(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!log) {
    log_warning("cannot write to {} ({})", path, describe_errno(errno));
  }
  dup2(nothing.number(), STDIN_FILENO);
  dup2(nothing.number(), STDOUT_FILENO);
  dup2((log ? log : nothing).number(), STDERR_FILENO);
}

} // namespace

Readiness::Readiness() {
  if (const char* path = std::getenv("NOTIFY_SOCKET")) {
    systemd_socket_ = path;
    unsetenv("NOTIFY_SOCKET");
  }
}

Status Readiness::detach() {
  int ends[2];
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    return failure("cannot go into the background ({})", describe_errno(errno));
  }
  const Descriptor from_child(ends[0]);
  if (child == 0) {
    to_parent_ = Descriptor(ends[1]);
    setsid();
    return {};
  }
  close(ends[1]);
  if (char ready = 0; read(from_child.number(), &ready, 1) == 1) {
    log_notice(LogLevel::info, fmt::format("going on in the background, as process {}", child));
    _exit(0);
  }
  waitpid(child, nullptr, 0); // It says why.
  _exit(exit_failure);
}

void Readiness::report() {
  if (!systemd_socket_.empty()) {
    notify_systemd(systemd_socket_);
  }
  if (const Descriptor to_parent = std::move(to_parent_)) {
    leave_standard_streams();
    if (write(to_parent.number(), "!", 1) < 0) {
      log_warning("the process that started this daemon has gone");
    }
  }
}

} // namespace beck::cmd
