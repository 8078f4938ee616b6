#include "base/logging.h"
#include "cmd/cli/child_process.h"
#include "cmd/cli/output.h"
#include "cmd/records/output_watcher.h"
#include "cmd/records/share_consume/share_job.h"
#include "cmd/records/shell_command.h"
#include "cmd/records/work_item.h"

#include <cerrno>
#include <csignal>
#include <sysexits.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

using client::AcknowledgeType;

class Workers final : public ShareJob {
public:
  Workers(net::EventLoop& loop, ShareSource source, const std::string& command, int32_t jobs);

private:
  struct Delivery {
    WorkItem item;
    client::RecordLock lock;
  };

  void take(const client::ConsumedRecord& record, const client::RecordLock& lock) override;
  void advance() override;
  int64_t room() const override { return std::ssize(commands_) - running() - std::ssize(queue_); }
  bool is_busy() const override { return running() > 0; }
  void hurry() override;
  void abandon() override;

  int64_t running() const { return std::ranges::count_if(commands_, &ShellCommand::is_running); }
  void start(size_t slot);
  void on_exit(size_t slot, const Status& outcome);
  void settle_failure(const Delivery& delivery, std::string_view how, AcknowledgeType verdict);

  std::deque<ShellCommand> commands_;
  /// The record of each command.
  std::vector<Delivery> in_hand_;
  /// Several brokers may each give as many records as there was room for.
  std::deque<Delivery> queue_;
  OutputWatcher output_watcher_;
};

Workers::Workers(net::EventLoop& loop, ShareSource source, const std::string& command, int32_t jobs)
    : ShareJob(loop, std::move(source)), in_hand_(jobs),
      output_watcher_(loop, [this] { lose_output({}); }) {
  for (size_t slot = 0; slot < in_hand_.size(); ++slot) {
    commands_.emplace_back(loop, command,
                           [this, slot](const Status& outcome) { on_exit(slot, outcome); });
  }
}

void Workers::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  queue_.push_back({WorkItem::from(record, false), lock});
  queue_.back().item.failed_tries = record.delivery_count - 1;
}

void Workers::advance() {
  for (size_t slot = 0; slot < commands_.size(); ++slot) {
    while (!commands_[slot].is_running() && !queue_.empty() && !is_stopping_) {
      in_hand_[slot] = std::move(queue_.front());
      queue_.pop_front();
      if (consumer_.holds(in_hand_[slot].lock)) {
        start(slot);
      }
    }
  }
}

void Workers::start(size_t slot) {
  const WorkItem& item = in_hand_[slot].item;
  const Status started = commands_[slot].start(item.value.value_or(""), item.environment());
  if (!started && started.error().is(std::errc::argument_list_too_long)) {
    settle_failure(in_hand_[slot], "its key or headers are too large for the environment",
                   AcknowledgeType::release);
  } else if (!started) {
    note_stop(started);
  }
}

void Workers::on_exit(size_t slot, const Status& outcome) {
  const Delivery& delivery = in_hand_[slot];
  if (outcome) {
    settle(delivery.lock, AcknowledgeType::accept);
  } else if (std::holds_alternative<ExitStatus>(outcome.error().cause)) {
    // To go on would use up the deliveries of every record in the queue.
    consumer_.acknowledge(delivery.lock, AcknowledgeType::release);
    note_stop(failure("the shell could not {} the command ({}); check --exec. Offset {} of {} is "
                      "released, and has used up a delivery",
                      outcome.error().is(ExitStatus(status_not_found)) ? "find" : "run",
                      outcome.error().message, delivery.item.offset, delivery.item.origin));
  } else {
    settle_failure(delivery, outcome.error().message,
                   commands_[slot].exit_status() == EX_DATAERR ? AcknowledgeType::reject
                                                               : AcknowledgeType::release);
    // A closed pipe would end every later command too.
    if (OutputWatcher::is_closed()) {
      lose_output({});
    }
  }
  pump();
}

void Workers::settle_failure(const Delivery& delivery, std::string_view how,
                             AcknowledgeType verdict) {
  const WorkItem& item = delivery.item;
  log_warning("the command failed for offset {} of {} ({}) on delivery {}; {}", item.offset,
              item.origin, how, item.failed_tries + 1,
              verdict == AcknowledgeType::reject
                  ? "rejecting it"
                  : "releasing it, which archives it if that was the last");
  settle(delivery.lock, verdict);
}

void Workers::hurry() {
  if (summary_.signal == SIGINT && is_busy() && ::isatty(STDERR_FILENO) != 0) {
    print_notice("waiting for the commands to finish; Ctrl-C again ends them");
  }
}

void Workers::abandon() {
  std::ranges::for_each(commands_, &ShellCommand::abandon);
}

} // namespace

Result<ConsumeSummary> work_on_shared_records(ShareSource source, const std::string& command,
                                              int32_t jobs) {
  net::EventLoop loop;
  return Workers(loop, std::move(source), command, jobs).run();
}

} // namespace beck::cmd
