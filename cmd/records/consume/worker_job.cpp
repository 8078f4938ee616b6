#include "cmd/records/consume/worker_job.h"

#include "base/clock.h"
#include "base/logging.h"
#include "client/consumer/consumer.h"
#include "client/producer/producer.h"
#include "client/waiting.h"
#include "cmd/cli/child_process.h"
#include "cmd/cli/output.h"
#include "cmd/records/output_watcher.h"
#include "cmd/records/shell_command.h"
#include "cmd/records/stop_signals.h"
#include "cmd/records/work_item.h"

#include <cerrno>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// How often a record that waits in place looks whether a rebalance wants its partition.
constexpr int64_t revocation_check_ms = 100;
/// How long a retry topic or a dead-letter topic has to come into being.
constexpr int32_t topic_wait_ms = 15'000;

/// Whatever was read must fit with its history added, so only the broker limits the size.
client::ProducerSettings producer_settings_for(const client::ConsumerSettings& consumer) {
  client::ProducerSettings settings{.client = consumer.client};
  settings.max_block_ms = topic_wait_ms;
  settings.buffer_memory = settings.max_request_size = INT32_MAX;
  return settings;
}

class Worker {
public:
  Worker(net::EventLoop& loop, ConsumeJob source, const WorkerJob& job)
      : loop_(loop), source_(std::move(source)), job_(job),
        consumer_(loop, source_.settings, std::move(source_.subscription),
                  {[this] { pump(); }, [this](const Error& error) { stop(error); }}),
        producer_(loop, producer_settings_for(source_.settings),
                  {[] {}, [this](const auto& lost) { forwarded_ = lost.error; }}),
        command_(loop, job.command, [this](const Status& outcome) { on_tried(outcome); }),
        retry_timer_(loop), idle_timer_(loop) {}

  Result<ConsumeSummary> run();

private:
  Status await_own_topics();
  void pump();
  /// False if no record is ready.
  bool take_record();
  void try_record();
  void on_tried(const Status& outcome);
  void await_retry();
  void forward(const std::string& topic);
  void commit_record();
  void on_signal(int number);
  void stop(const Status& reason);
  Error failure_of_record() const;
  const client::PartitionHandle& partition() const { return checkpoint_.marks.at(0).partition; }

  net::EventLoop& loop_;
  ConsumeJob source_;
  const WorkerJob& job_;
  client::Consumer consumer_;
  client::Producer producer_;
  ShellCommand command_;
  net::Timer retry_timer_;
  net::Timer idle_timer_;

  /// The record in hand, its offset where it was read, and the checkpoint that covers it alone.
  std::optional<WorkItem> item_;
  Offset offset_;
  client::Checkpoint checkpoint_;
  bool is_forwarding_ = false;
  Status forwarded_;
  /// The retry topic has records that lie beyond its end as last looked up.
  bool has_new_retries_ = false;
  int64_t last_retry_at_ms_ = 0;

  ConsumeSummary summary_;
  Status status_;
  bool is_stopping_ = false;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

Result<ConsumeSummary> Worker::run() {
  BECK_TRY(await_own_topics());
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  const OutputWatcher output(loop_, [this] {
    summary_.is_output_lost = true;
    stop({});
  });
  consumer_.start();
  while (!is_finished_) {
    loop_.run_once();
  }
  BECK_TRY(status_);
  return summary_;
}

Status Worker::await_own_topics() {
  if (job_.retry_topic.empty() && job_.dead_letter_topic.empty()) {
    return {};
  }
  BECK_TRY(client::wait_for(loop_, [this](auto done) { producer_.start(std::move(done)); }));
  for (const std::string& topic : {job_.retry_topic, job_.dead_letter_topic}) {
    BECK_TRY(topic.empty() ? Status() : producer_.await_topic(topic));
  }
  return {};
}

void Worker::pump() {
  consumer_.commit_now();
  while (!item_ && !is_stopping_) {
    is_stopping_ = summary_.records >= source_.max_records;
    if (!is_stopping_ && !take_record()) {
      break;
    }
  }
  if (!is_stopping_ && !item_ && source_.idle_timeout_ms && !idle_timer_.is_running()) {
    const int64_t retries_ms = std::max<int64_t>(last_retry_at_ms_ - wall_clock_ms(), 0);
    idle_timer_.start(std::min(*source_.idle_timeout_ms, INT64_MAX - retries_ms) + retries_ms,
                      [this] { stop(is_stopping_ ? Status() : consumer_.explain_timeout()); });
  }
  if (is_stopping_ && !command_.is_running() && !is_forwarding_ &&
      !std::exchange(is_closing_, true)) {
    retry_timer_.cancel();
    consumer_.close([this](const Status& closed) {
      status_ = status_ ? closed : status_;
      is_finished_ = true;
    });
  }
}

bool Worker::take_record() {
  const client::ConsumedRecord* record = consumer_.peek();
  if (record == nullptr) {
    if (consumer_.is_at_end() && std::exchange(has_new_retries_, false)) {
      consumer_.extend_own_topic();
    }
    is_stopping_ = consumer_.is_at_end();
    return false;
  }
  idle_timer_.cancel();
  item_ = WorkItem::from(*record, record->partition->topic == job_.retry_topic);
  offset_ = record->offset;
  consumer_.pop();
  checkpoint_ = consumer_.checkpoint();
  if (!item_->group.empty() && item_->group != source_.settings.group_id) {
    // Several groups may share a retry topic, and each has only its own failures to try again.
    commit_record();
  } else if (const int64_t wait_ms = item_->retry_at_ms - wall_clock_ms(); wait_ms > 0) {
    last_retry_at_ms_ = std::max(last_retry_at_ms_, item_->retry_at_ms);
    consumer_.put_back(partition(), offset_, wait_ms);
    item_.reset();
  } else {
    try_record();
  }
  return true;
}

void Worker::try_record() {
  const Status started = command_.start(item_->value.value_or(""), item_->environment());
  if (!started && started.error().is(std::errc::argument_list_too_long)) {
    retry_timer_.start(
        0, [this] { on_tried(failure("its key or headers are too large for the environment")); });
  } else if (!started) {
    stop(started);
  }
}

void Worker::on_tried(const Status& outcome) {
  if (outcome) {
    ++summary_.records;
    commit_record();
    pump();
    return;
  }
  // A closed pipe or a service manager may end the command too, which is not the record's fault.
  summary_.is_output_lost = OutputWatcher::is_closed();
  if (is_stopping_ || summary_.is_output_lost) {
    stop({});
    return;
  }
  if (std::holds_alternative<ExitStatus>(outcome.error().cause)) {
    stop(failure("the shell could not {} the command ({}); check --exec. Offset {} of {} is left "
                 "uncommitted",
                 outcome.error().is(ExitStatus(status_not_found)) ? "find" : "run",
                 outcome.error().message, item_->offset, item_->origin));
    return;
  }
  item_->group = source_.settings.group_id;
  item_->failure = outcome.error().message;
  const bool is_last_try = ++item_->failed_tries > job_.retries;
  item_->retry_at_ms = is_last_try ? 0 : wall_clock_ms() + job_.retry_delay_ms;
  const std::string& topic = is_last_try ? job_.dead_letter_topic : job_.retry_topic;
  if (!topic.empty()) {
    log_warning("{}; sending it to '{}'", failure_of_record().message, topic);
    forward(topic);
  } else if (is_last_try) {
    stop(failure("{}; it is left uncommitted", failure_of_record().message));
  } else {
    log_warning("{}; trying again in {} ms", failure_of_record().message, job_.retry_delay_ms);
    await_retry();
  }
}

void Worker::await_retry() {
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

void Worker::forward(const std::string& topic) {
  const WorkItem::Headers owned = item_->headers_with_history();
  std::vector<record::Header> headers;
  for (const auto& [key, value] : owned) {
    headers.push_back({key, value});
  }
  // With its first timestamp, an old record could be deleted by retention as soon as it arrives.
  const Result<bool> is_sent =
      producer_.try_send({topic, {}, {wall_clock_ms(), item_->key, item_->value, headers}});
  // The topic is known, and the producer holds nothing else.
  BECK_INVARIANT(!is_sent || *is_sent);
  forwarded_ = is_sent ? Status() : is_sent.error();
  is_forwarding_ = true;
  producer_.flush([this, &topic](const Status& flushed) {
    is_forwarding_ = false;
    if (const Status outcome = forwarded_ ? flushed : forwarded_; !outcome) {
      stop(failure("cannot send offset {} of {} to '{}': {}; it is left uncommitted", item_->offset,
                   item_->origin, topic, outcome.error().message));
      return;
    }
    const bool is_retry = topic == job_.retry_topic;
    has_new_retries_ = has_new_retries_ || is_retry;
    summary_.records += is_retry ? 0 : 1;
    commit_record();
    pump();
  });
}

void Worker::commit_record() {
  item_.reset();
  consumer_.confirm(checkpoint_);
  consumer_.commit_now();
}

void Worker::on_signal(int number) {
  if (std::exchange(summary_.signal, number) == 0) {
    if (number == SIGINT && command_.is_running() && ::isatty(STDERR_FILENO) != 0) {
      print_notice("waiting for the command to finish; Ctrl-C again ends it");
    }
    stop({});
    return;
  }
  command_.abandon();
  is_finished_ = is_closing_ || is_forwarding_;
  stop(failure("stopped by a second signal; records since the last commit will be read again"));
}

void Worker::stop(const Status& reason) {
  status_ = status_ ? reason : status_;
  is_stopping_ = true;
  pump();
}

Error Worker::failure_of_record() const {
  return failure("the command failed for offset {} of {} ({}) on try {} of {}", item_->offset,
                 item_->origin, item_->failure, item_->failed_tries, int64_t{job_.retries} + 1);
}

} // namespace

Result<ConsumeSummary> run_worker_job(ConsumeJob source, const WorkerJob& job) {
  // A worker's commits are not automatic ones, and settings shared with Java's often forbid those.
  source.settings.commits = true;
  if (!job.retry_topic.empty()) {
    source.subscription.topics.push_back(job.retry_topic);
    source.subscription.bounds.own_topic = job.retry_topic;
  }
  net::EventLoop loop;
  return Worker(loop, std::move(source), job).run();
}

} // namespace beck::cmd
