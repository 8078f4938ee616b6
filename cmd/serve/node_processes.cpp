#include "cmd/serve/node_processes.h"

#include "base/child_process.h"
#include "base/clock.h"
#include "base/log_format.h"
#include "cmd/serve/announcement.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace beck::cmd {
namespace {

constexpr const char* parent_variable = "BECK_NODE_OF";
/// Stopping waits only for the disk, so a node that takes this long is stuck.
constexpr int max_stop_ms = 20'000;

bool is_json_log(std::string_view line) {
  return log_format() == LogFormat::json && line.starts_with(R"({"time":)") && line.ends_with('}');
}

bool is_warning(std::string_view line) {
  // Inside a message the quotes would be escaped.
  return is_json_log(line) ? line.find(R"("level":"warning")") != std::string_view::npos
                           : line.starts_with("beck: warning: ");
}

/// "beck: warning: ..." becomes "beck: node 2: warning: ...", and a JSON line gains "node":2.
void pass_on(NodeId node, std::string_view line) {
  if (is_json_log(line)) {
    line.remove_suffix(1);
    std::fputs(fmt::format("{},\"node\":{}}}\n", line, node).c_str(), stderr);
    return;
  }
  constexpr std::string_view name = "beck: ";
  line.remove_prefix(line.starts_with(name) ? name.size() : 0);
  log_notice(LogLevel::error, fmt::format("node {}: {}", node, line));
}

NodeProcesses::Ending reap(NodeId node, pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  if (WIFSIGNALED(status)) {
    return {node, fmt::format("was killed by signal {}", WTERMSIG(status))};
  }
  const int code = WEXITSTATUS(status);
  // The second is that of a node that was told to stop before it had joined.
  return {node, code == 0 ? "has stopped" : fmt::format("has exited with status {}", code),
          code == 0 || code == signal_exit_status(SIGQUIT)};
}

} // namespace

Parent parent_in_environment() {
  const char* kind = std::getenv(parent_variable);
  if (kind == nullptr) {
    return Parent::none;
  }
  return std::string_view(kind) == "ephemeral" ? Parent::ephemeral : Parent::lasting;
}

NodeProcesses::NodeProcesses(Parent kind) : kind_(kind), wakeups_(eventfd(0, EFD_CLOEXEC)) {}

Status NodeProcesses::start(NodeId node, const std::vector<std::string>& arguments) {
  // Not the link itself, or ps would call the node "exe".
  std::error_code unknown;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) {
    return failure("cannot find beck's own executable through /proc ({})",
                   describe_errno(unknown.value()));
  }
  // The name that this process was started under may be a script's.
  std::vector<std::string> words{"beck", "serve"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> variables =
      environment_with({{parent_variable, kind_ == Parent::ephemeral ? "ephemeral" : "lasting"}});
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(variables);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  int ends[2] = {-1, -1};
  const bool can_fork = wakeups_ && nothing && pipe2(ends, O_CLOEXEC) == 0;
  Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  const pid_t parent = getpid();
  const pid_t child = can_fork ? fork() : -1;
  if (child < 0) {
    return failure("cannot start node {} ({})", node, describe_errno(errno));
  }
  if (child == 0) {
    // Signals stay held back, so that one that comes early waits for the node's supervisor.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nothing.number(), STDIN_FILENO);
    dup2(writing.number(), STDOUT_FILENO);
    dup2(writing.number(), STDERR_FILENO);
    if (getppid() == parent) {
      execve(program.c_str(), argv.data(), envp.data());
    }
    _exit(status_not_runnable);
  }
  running_[node] = {child, std::move(reading)};
  return {};
}

bool NodeProcesses::are_ready() const {
  return std::ranges::all_of(running_, [](const auto& entry) { return entry.second.is_ready; });
}

/// No two start or stop at the same instant, so they miss each other then.
bool NodeProcesses::is_expected(std::string_view line) const {
  const bool misses_another = line.find("cannot reach ") != std::string_view::npos;
  return is_warning(line) &&
         (phase_ == Phase::stopping || (phase_ == Phase::starting && misses_another));
}

bool NodeProcesses::listen_to(NodeId node, Child& child) const {
  char buffer[4096];
  const ssize_t count = read(child.output.number(), buffer, sizeof buffer);
  if (count <= 0) {
    if (!child.partial_line.empty()) {
      pass_on(node, child.partial_line);
    }
    return false;
  }
  child.partial_line.append(buffer, count);
  std::vector<std::string_view> lines = split(child.partial_line, '\n');
  std::string rest(lines.back());
  lines.pop_back();
  for (const std::string_view line : lines) {
    if (line.starts_with(ready_line_start)) {
      child.is_ready = true;
    } else if (!is_expected(line)) {
      pass_on(node, line);
    }
  }
  child.partial_line = std::move(rest);
  return true;
}

std::vector<NodeProcesses::Ending> NodeProcesses::poll_children(int limit_ms) {
  std::vector<pollfd> watched;
  watched.reserve(running_.size() + 1);
  for (const auto& [node, child] : running_) {
    watched.push_back({child.output.number(), POLLIN});
  }
  if (phase_ != Phase::stopping) {
    watched.push_back({wakeups_.number(), POLLIN});
  }
  poll(watched.data(), watched.size(), limit_ms);
  std::vector<Ending> endings;
  size_t index = 0;
  for (auto& [node, child] : running_) {
    if (watched[index++].revents != 0 && !listen_to(node, child)) {
      endings.push_back(reap(node, child.process));
    }
  }
  for (const Ending& ending : endings) {
    running_.erase(ending.node);
  }
  return endings;
}

void NodeProcesses::wake() const {
  eventfd_write(wakeups_.number(), 1);
}

Status NodeProcesses::stop_all() {
  phase_ = Phase::stopping;
  if (kind_ == Parent::ephemeral) {
    kill_all();
    return {};
  }
  // No hand-over: the last would find no majority to consent to it, and nobody to take over.
  for (const auto& [node, child] : running_) {
    kill(child.process, SIGQUIT);
    kill(child.process, SIGCONT);
  }
  Status outcome;
  const int64_t deadline_ms = steady_clock_ms() + max_stop_ms;
  while (!running_.empty()) {
    const int64_t left_ms = deadline_ms - steady_clock_ms();
    if (left_ms <= 0) {
      outcome = failure("node {} did not stop within {} ms, and was killed",
                        running_.begin()->first, max_stop_ms);
      kill_all();
      break;
    }
    for (const Ending& ending : poll_children(static_cast<int>(left_ms))) {
      outcome = ending.is_clean ? outcome : failure("node {} {}", ending.node, ending.how);
    }
  }
  return outcome;
}

void NodeProcesses::kill_all() {
  for (const auto& [node, child] : running_) {
    kill(child.process, SIGKILL);
  }
  for (const auto& [node, child] : running_) {
    waitpid(child.process, nullptr, 0);
  }
  running_.clear();
}

} // namespace beck::cmd
