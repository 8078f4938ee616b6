#include "pipeline/workers/record_handler.h"

#include "base/clock.h"
#include "base/logging.h"
#include "base/standard_streams.h"

#include <csignal>

namespace beck::pipeline {
namespace {

/// A command shares the worker's standard error itself, unless a header needs the end of it.
ExecOptions pool_options(const WorkerOptions& options) {
  ExecOptions exec = options.exec;
  exec.command.keeps_stderr = options.retry.writes_records();
  return exec;
}

} // namespace

RecordHandler::RecordHandler(net::EventLoop& loop, const WorkerOptions& options, std::string group,
                             RetryProducer& producer, Events events)
    : policy_(options.retry), group_(std::move(group)), producer_(producer),
      events_(std::move(events)),
      pool_(loop, pool_options(options), [this] { events_.on_output_closed(); }) {}

Status RecordHandler::attempt(const std::shared_ptr<WorkItem>& item, Done done) {
  auto on_exit = [this, item, done = std::move(done)](const CommandOutcome& outcome) mutable {
    if (outcome.has_succeeded()) {
      conclude(done, Verdict::finished);
    } else {
      on_failure(item, outcome, std::move(done));
    }
  };
  BECK_TRY(pool_.start(*item, std::move(on_exit)));
  ++attempt_count_;
  return {};
}

void RecordHandler::on_failure(const std::shared_ptr<WorkItem>& item, const CommandOutcome& outcome,
                               Done done) {
  if (outcome.is_output_closed) {
    events_.on_output_closed(); // A closed pipe would end every later command too.
  }
  // A closed pipe or a service manager may end the command too, which is not the record's fault.
  // A broker counts the delivery all the same.
  if (events_.is_stopping() && !policy_.leaves_retries_to_broker) {
    conclude(done, Verdict::interrupted);
    return;
  }
  if (outcome.is_command_unusable()) {
    conclude(done, outcome.unusable_command_error(*item, unhandled_fate()));
    return;
  }
  using Action = RetryPolicy::Action;
  item->stderr_tail = outcome.stderr_tail;
  const Action action = policy_.on_failure(*item, group_, outcome.description, wall_clock_ms(),
                                           outcome.kind == CommandOutcome::Kind::bad_data);
  const std::string what = outcome.describe_failure(*item) + " on " + describe_try(*item);
  switch (action) {
  case Action::stop:
    conclude(done, failure("{}; it is {}", what, unhandled_fate()));
    break;
  case Action::retry_in_place:
    log_warning("{}; trying again in {} ms", what, policy_.delay_ms);
    conclude(done, Verdict::retry_in_place);
    break;
  case Action::release:
    log_warning("{}; releasing it, which archives it if that was the last", what);
    conclude(done, Verdict::release);
    break;
  case Action::reject:
    log_warning("{}; rejecting it", what);
    conclude(done, Verdict::reject);
    break;
  case Action::send_to_retry_topic:
    log_warning("{}; sending it to '{}'", what, policy_.retry_topic);
    forward(item, policy_.retry_topic, Verdict::moved_to_retry_topic, std::move(done));
    break;
  case Action::send_to_dead_letter_topic:
    log_warning("{}; sending it to '{}'", what, policy_.dead_letter_topic);
    forward(item, policy_.dead_letter_topic, Verdict::finished, std::move(done));
    break;
  }
}

void RecordHandler::forward(const std::shared_ptr<WorkItem>& item, const std::string& topic,
                            Verdict verdict, Done done) {
  auto on_sent = [this, item, topic, verdict, done = std::move(done)](const Status& stored) {
    if (stored) {
      conclude(done, verdict);
    } else {
      conclude(done, failure("cannot send offset {} of {} to '{}': {}; it is {}", item->offset,
                             item->origin, topic, stored.error().message, unhandled_fate()));
    }
  };
  producer_.send(topic, item, std::move(on_sent));
}

std::string RecordHandler::describe_try(const WorkItem& item) const {
  if (policy_.leaves_retries_to_broker) {
    return fmt::format("delivery {}", item.failed_tries);
  }
  return fmt::format("try {} of {}", item.failed_tries,
                     std::max(item.failed_tries, policy_.max_tries()));
}

std::string_view RecordHandler::unhandled_fate() const {
  return policy_.is_for_share_group ? "released, and has used up a delivery" : "left uncommitted";
}

void RecordHandler::conclude(const Done& done, const Result<Verdict>& verdict) {
  --attempt_count_;
  done(verdict);
}

void RecordHandler::explain_wait(int signal) const {
  if (signal == SIGINT && pool_.busy_count() > 0 && ::isatty(STDERR_FILENO) != 0) {
    print_notice(pool_.busy_count() == 1
                     ? "waiting for the command to finish; Ctrl-C again ends it"
                     : "waiting for the commands to finish; Ctrl-C again ends them");
  }
}

void RecordHandler::abandon() {
  attempt_count_ -= pool_.busy_count();
  pool_.abandon();
}

} // namespace beck::pipeline
