#include "pipeline/share/share_worker_job.h"

#include "base/logging.h"
#include "pipeline/share/share_job.h"
#include "pipeline/workers/exec_workers.h"

namespace beck::pipeline {
namespace {

using client::AcknowledgeType;

class ShareWorkerJob final : public ShareJob {
public:
  ShareWorkerJob(net::EventLoop& loop, ShareSource source, const std::string& command, int32_t jobs,
                 RecordDecoder* decoder, const Variables& variables)
      : ShareJob(loop, std::move(source)), decoder_(decoder),
        pool_(loop, command, jobs, [this] { lose_output({}); }, variables) {}

private:
  struct Delivery {
    WorkItem item;
    client::RecordLock lock;
  };

  void take(const client::ConsumedRecord& record, const client::RecordLock& lock) override;
  void advance() override;
  int64_t room() const override { return pool_.idle_count() - std::ssize(queue_); }
  bool is_busy() const override { return pool_.busy_count() > 0; }
  void set_exit_deadline() override {
    pool_.explain_wait(summary_.signal,
                       "waiting for the commands to finish; Ctrl-C again ends them");
  }
  void abandon() override { pool_.abandon(); }

  void on_tried(const Delivery& delivery, const CommandOutcome& outcome);

  RecordDecoder* const decoder_;
  /// Several brokers may each give as many records as there was room for.
  std::deque<Delivery> queue_;
  ExecWorkers pool_;
};

void ShareWorkerJob::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  WorkItem item = WorkItem::from(record, false);
  item.failed_tries = record.delivery_count - 1;
  if (const Status decoded = item.decode(record, decoder_); !decoded) {
    note_stop(decoded);
    return;
  }
  queue_.push_back({std::move(item), lock});
}

void ShareWorkerJob::advance() {
  while (!queue_.empty() && !is_stopping_ && pool_.idle_count() > 0) {
    const auto delivery = std::make_shared<const Delivery>(std::move(queue_.front()));
    queue_.pop_front();
    if (!consumer_.holds(delivery->lock)) {
      continue;
    }
    const Status started =
        pool_.start(delivery->item, [this, delivery](const CommandOutcome& outcome) {
          on_tried(*delivery, outcome);
        });
    if (!started) {
      note_stop(started);
    }
  }
}

void ShareWorkerJob::on_tried(const Delivery& delivery, const CommandOutcome& outcome) {
  const auto& [item, lock] = delivery;
  if (outcome.has_succeeded()) {
    settle(lock, AcknowledgeType::accept);
  } else if (outcome.is_command_unusable()) {
    // To go on would use up the deliveries of every record in the queue.
    consumer_.acknowledge(lock, AcknowledgeType::release);
    note_stop(outcome.unusable_command_error(item, "released, and has used up a delivery"));
  } else {
    const bool rejects = outcome.kind == CommandOutcome::Kind::bad_data;
    log_warning("{} on delivery {}; {}", outcome.describe_failure(item), item.failed_tries + 1,
                rejects ? "rejecting it" : "releasing it, which archives it if that was the last");
    settle(lock, rejects ? AcknowledgeType::reject : AcknowledgeType::release);
    // A closed pipe would end every later command too.
    if (outcome.is_output_closed) {
      lose_output({});
    }
  }
  pump();
}

} // namespace

Result<ReadSummary> run_share_worker_job(net::EventLoop& loop, ShareSource source,
                                         const std::string& command, int32_t jobs,
                                         RecordDecoder* decoder, const Variables& variables) {
  return ShareWorkerJob(loop, std::move(source), command, jobs, decoder, variables).run();
}

} // namespace beck::pipeline
