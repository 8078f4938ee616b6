#include "pipeline/consume/worker_job.h"

#include "base/clock.h"
#include "base/logging.h"
#include "client/consumer/consumer.h"
#include "pipeline/stop_signals.h"
#include "pipeline/workers/exec_workers.h"
#include "pipeline/workers/retry_producer.h"

namespace beck::pipeline {
namespace {

/// How often a record that waits in place looks whether a rebalance wants its partition.
constexpr int64_t revocation_check_ms = 100;

class WorkerJob {
public:
  /// `options` and `retry_producer` outlive the job.
  WorkerJob(net::EventLoop& loop, ConsumerSource source, const WorkerOptions& options,
            RetryProducer& retry_producer)
      : loop_(loop), group_(source.settings.group_id), limits_(source.limits),
        policy_(options.retry), decoder_(options.decoder), retry_producer_(retry_producer),
        consumer_(loop, source.settings, std::move(source.subscription),
                  {[this] { pump(); }, [this](const Error& error) { stop(error); }}),
        pool_(
            loop, options.command, 1, [this] { on_output_closed(); }, options.variables),
        retry_timer_(loop), idle_timer_(loop) {}

  Result<ReadSummary> run();

private:
  void pump();
  /// False if no record is ready.
  bool take_record();
  void try_record();
  void on_tried(const CommandOutcome& outcome);
  void on_failure(const CommandOutcome& outcome);
  void await_retry();
  void forward(const std::string& topic);
  void commit_record();
  void on_output_closed();
  void on_signal(int number);
  void stop(const Status& reason);
  const client::PartitionHandle& partition() const { return checkpoint_.marks.at(0).partition; }

  net::EventLoop& loop_;
  const std::string group_;
  const StopConditions limits_;
  const RetryPolicy& policy_;
  RecordDecoder* const decoder_;
  RetryProducer& retry_producer_;
  client::Consumer consumer_;
  ExecWorkers pool_;
  net::Timer retry_timer_;
  net::Timer idle_timer_;

  /// The record in hand, its offset where it was read, and the checkpoint that covers it alone.
  std::optional<WorkItem> item_;
  Offset offset_;
  client::Checkpoint checkpoint_;
  /// The retry topic has records that lie beyond its end as last looked up.
  bool has_new_retries_ = false;
  int64_t last_retry_at_ms_ = 0;

  ReadSummary summary_;
  Status status_;
  bool is_stopping_ = false;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

Result<ReadSummary> WorkerJob::run() {
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  consumer_.start();
  while (!is_finished_) {
    loop_.run_once();
  }
  BECK_TRY(status_);
  return summary_;
}

void WorkerJob::pump() {
  consumer_.commit_now();
  while (!item_ && !is_stopping_) {
    is_stopping_ = summary_.records >= limits_.max_records;
    if (!is_stopping_ && !take_record()) {
      break;
    }
  }
  if (!is_stopping_ && !item_ && limits_.idle_timeout_ms && !idle_timer_.is_running()) {
    const int64_t retries_ms = std::max<int64_t>(last_retry_at_ms_ - wall_clock_ms(), 0);
    idle_timer_.start(std::min(*limits_.idle_timeout_ms, INT64_MAX - retries_ms) + retries_ms,
                      [this] { stop(is_stopping_ ? Status() : consumer_.explain_timeout()); });
  }
  if (is_stopping_ && pool_.busy_count() == 0 && !retry_producer_.is_sending() &&
      !std::exchange(is_closing_, true)) {
    retry_timer_.cancel();
    consumer_.close([this](const Status& closed) {
      status_ = status_ ? closed : status_;
      is_finished_ = true;
    });
  }
}

bool WorkerJob::take_record() {
  const client::ConsumedRecord* record = consumer_.peek();
  if (record == nullptr) {
    if (consumer_.is_at_end() && std::exchange(has_new_retries_, false)) {
      consumer_.extend_own_topic();
    }
    is_stopping_ = consumer_.is_at_end();
    return false;
  }
  idle_timer_.cancel();
  item_ = WorkItem::from(*record, record->partition->topic == policy_.retry_topic);
  const bool is_others = !item_->group.empty() && item_->group != group_;
  const int64_t wait_ms = item_->retry_at_ms - wall_clock_ms();
  if (const Status decoded = is_others || wait_ms > 0 ? Status() : item_->decode(*record, decoder_);
      !decoded) {
    item_.reset();
    stop(decoded);
    return false;
  }
  offset_ = record->offset;
  consumer_.pop();
  checkpoint_ = consumer_.checkpoint();
  if (is_others) {
    // Several groups may share a retry topic, and each has only its own failures to try again.
    commit_record();
  } else if (wait_ms > 0) {
    last_retry_at_ms_ = std::max(last_retry_at_ms_, item_->retry_at_ms);
    consumer_.put_back(partition(), offset_, wait_ms);
    item_.reset();
  } else {
    try_record();
  }
  return true;
}

void WorkerJob::try_record() {
  const Status started =
      pool_.start(*item_, [this](const CommandOutcome& outcome) { on_tried(outcome); });
  if (!started) {
    stop(started);
  }
}

void WorkerJob::on_tried(const CommandOutcome& outcome) {
  if (outcome.has_succeeded()) {
    ++summary_.records;
    commit_record();
    pump();
    return;
  }
  // A closed pipe or a service manager may end the command too, which is not the record's fault.
  summary_.is_output_lost = outcome.is_output_closed;
  if (is_stopping_ || summary_.is_output_lost) {
    stop({});
  } else if (outcome.is_command_unusable()) {
    stop(outcome.unusable_command_error(*item_, "left uncommitted"));
  } else {
    on_failure(outcome);
  }
}

void WorkerJob::on_failure(const CommandOutcome& outcome) {
  using Action = RetryPolicy::Action;
  const Action action = policy_.on_failure(*item_, group_, outcome.description, wall_clock_ms());
  const std::string what = fmt::format("{} on try {} of {}", outcome.describe_failure(*item_),
                                       item_->failed_tries, policy_.max_tries());
  if (action == Action::stop) {
    stop(failure("{}; it is left uncommitted", what));
  } else if (action == Action::retry_in_place) {
    log_warning("{}; trying again in {} ms", what, policy_.delay_ms);
    await_retry();
  } else {
    const std::string& topic =
        action == Action::send_to_retry_topic ? policy_.retry_topic : policy_.dead_letter_topic;
    log_warning("{}; sending it to '{}'", what, topic);
    forward(topic);
  }
}

void WorkerJob::await_retry() {
  const int64_t wait_ms = item_->retry_at_ms - wall_clock_ms();
  if (wait_ms <= 0) {
    retry_timer_.start(0, [this] { try_record(); });
  } else if (partition()->is_revoked) {
    consumer_.put_back(partition(), offset_, 0);
    item_.reset();
    pump();
  } else {
    retry_timer_.start(std::min(wait_ms, revocation_check_ms), [this] { await_retry(); });
  }
}

void WorkerJob::forward(const std::string& topic) {
  retry_producer_.send(topic, *item_, [this, &topic](const Status& outcome) {
    if (!outcome) {
      stop(failure("cannot send offset {} of {} to '{}': {}; it is left uncommitted", item_->offset,
                   item_->origin, topic, outcome.error().message));
      return;
    }
    const bool is_retry = topic == policy_.retry_topic;
    has_new_retries_ = has_new_retries_ || is_retry;
    summary_.records += is_retry ? 0 : 1;
    commit_record();
    pump();
  });
}

void WorkerJob::commit_record() {
  item_.reset();
  consumer_.confirm(checkpoint_);
  consumer_.commit_now();
}

void WorkerJob::on_output_closed() {
  summary_.is_output_lost = true;
  stop({});
}

void WorkerJob::on_signal(int number) {
  if (std::exchange(summary_.signal, number) == 0) {
    pool_.explain_wait(number, "waiting for the command to finish; Ctrl-C again ends it");
    stop({});
    return;
  }
  pool_.abandon();
  is_finished_ = is_closing_ || retry_producer_.is_sending();
  stop(failure("stopped by a second signal; records since the last commit will be read again"));
}

void WorkerJob::stop(const Status& reason) {
  status_ = status_ ? reason : status_;
  is_stopping_ = true;
  pump();
}

} // namespace

Result<ReadSummary> run_worker_job(net::EventLoop& loop, ConsumerSource source,
                                   const WorkerOptions& options) {
  // A worker's commits are not automatic ones, and settings shared with Java's often forbid those.
  source.settings.commits = true;
  if (const std::string& topic = options.retry.retry_topic; !topic.empty()) {
    source.subscription.topics.push_back(topic);
    source.subscription.bounds.own_topic = topic;
  }
  RetryProducer retry_producer(loop, source.settings.client);
  BECK_TRY(retry_producer.await_topics(options.retry));
  return WorkerJob(loop, std::move(source), options, retry_producer).run();
}

} // namespace beck::pipeline
