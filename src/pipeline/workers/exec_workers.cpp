#include "pipeline/workers/exec_workers.h"

#include "base/readable.h"

#include <algorithm>
#include <sys/wait.h>
#include <sysexits.h>

namespace beck::pipeline {
namespace {

CommandOutcome outcome_of(int wait_status) {
  using enum CommandOutcome::Kind;
  if (WIFSIGNALED(wait_status)) {
    return {failed, fmt::format("signal {}", WTERMSIG(wait_status))};
  }
  const int status = WEXITSTATUS(wait_status);
  std::string description = fmt::format("exit status {}", status);
  switch (status) {
  case 0:
    return {};
  case EX_DATAERR:
    return {bad_data, std::move(description)};
  case status_not_found:
    return {not_found, std::move(description)};
  case status_not_runnable:
    return {not_runnable, std::move(description)};
  default:
    return {failed, std::move(description)};
  }
}

CommandOutcome timed_out(int64_t timeout_ms) {
  return {CommandOutcome::Kind::failed, "timed out after " + readable_duration(timeout_ms)};
}

} // namespace

std::string CommandOutcome::describe_failure(const WorkItem& item) const {
  return fmt::format("the command failed for offset {} of {} ({})", item.offset, item.origin,
                     description);
}

Error CommandOutcome::unusable_command_error(const WorkItem& item, std::string_view fate) const {
  return failure("the shell could not {} the command ({}); check --exec. Offset {} of {} is {}",
                 kind == Kind::not_found ? "find" : "run", description, item.offset, item.origin,
                 fate);
}

ExecWorkers::Worker::Worker(net::EventLoop& loop, const CommandOptions& options)
    : command(loop, options,
              [this, &options](ShellCommand::Exit ended) {
                CommandOutcome outcome = ended.has_timed_out ? timed_out(*options.timeout_ms)
                                                             : outcome_of(ended.wait_status);
                outcome.stderr_tail = std::move(ended.stderr_tail);
                finish(std::move(outcome));
              }),
      failure_timer(loop) {}

void ExecWorkers::Worker::finish(CommandOutcome outcome) {
  outcome.is_output_closed = !outcome.has_succeeded() && OutputWatcher::is_closed();
  std::exchange(done, {})(outcome);
}

ExecWorkers::ExecWorkers(net::EventLoop& loop, ExecOptions options, Task on_output_closed)
    : options_(std::move(options)), output_watcher_(loop, std::move(on_output_closed)) {
  while (std::ssize(workers_) < options_.jobs) {
    workers_.emplace_back(loop, options_.command);
  }
}

int64_t ExecWorkers::busy_count() const {
  return std::ranges::count_if(workers_,
                               [](const Worker& each) { return static_cast<bool>(each.done); });
}

Status ExecWorkers::start(const WorkItem& item, Done done) {
  const auto idle = std::ranges::find_if(workers_, [](const Worker& each) { return !each.done; });
  BECK_INVARIANT(idle != workers_.end());
  Worker& worker = *idle;
  Status started =
      worker.command.start(item.shown_value().value_or(""), item.variables(options_.variables));
  if (!started && !started.error().is(std::errc::argument_list_too_long)) {
    return started.error().within("cannot start the command");
  }
  if (!started) {
    worker.failure_timer.start(0, [&worker] {
      worker.finish(
          {CommandOutcome::Kind::failed, "its key or headers are too large for the environment"});
    });
  }
  worker.done = std::move(done);
  return {};
}

void ExecWorkers::abandon() {
  for (Worker& worker : workers_) {
    worker.command.abandon();
    worker.failure_timer.cancel();
    worker.done = {};
  }
}

} // namespace beck::pipeline
