#include "pipeline/consume/worker_job.h"

#include "base/clock.h"
#include "pipeline/consume/partition_backlog.h"
#include "pipeline/stop_signals.h"
#include "pipeline/workers/record_handler.h"

namespace beck::pipeline {
namespace {

/// How often a record that waits looks whether a rebalance wants its partition.
constexpr int64_t revocation_check_ms = 100;
/// The partitions that have a backlog share the first amount, and none gets more than the second.
constexpr int64_t shared_backlog_bytes = 32 * mebibyte;
constexpr int64_t max_backlog_bytes = 4 * mebibyte;

class WorkerJob {
public:
  /// `options` and `retry_producer` outlive the job.
  WorkerJob(net::EventLoop& loop, ConsumerSource source, const WorkerOptions& options,
            RetryProducer& retry_producer)
      : loop_(loop), group_(source.settings.group_id), limits_(source.limits), options_(options),
        consumer_(loop, source.settings, std::move(source.subscription),
                  {[this] { pump(); }, [this](const Error& error) { stop(error); }}),
        handler_(loop, options, group_, retry_producer,
                 {[this] { on_output_closed(); }, [this] { return is_stopping_; }}),
        wait_timer_(loop), idle_timer_(loop) {}

  Result<ReadSummary> run();

private:
  /// A partition that has unfinished records. Only the first of them is worked on.
  struct PartitionWork {
    explicit PartitionWork(client::Consumer& consumer) : backlog(consumer) {}

    PartitionBacklog backlog;
    /// The first record.
    std::shared_ptr<WorkItem> item;
    /// Whether that has had an attempt in this job, and so has its place in -n's count.
    bool is_begun = false;
    bool is_in_attempt = false;
    /// When it came, or last had a worker, as a count. The one that has waited longest is next.
    int64_t last_turn = 0;
  };
  using Partitions = std::map<TopicPartition, PartitionWork>;

  void pump();
  /// Readies the partition's first record, or erases the partition if it has none.
  void prepare(Partitions::iterator partition);
  /// False if no partition is ready.
  bool start_attempt();
  /// Takes records until one is the first of its partition. False if they run out.
  bool take_records();
  bool may_begin_record() const;
  void on_verdict(PartitionWork& work, const Result<RecordHandler::Verdict>& verdict);
  void set_timers();
  void on_output_closed();
  void on_signal(int number);
  void note_stop(const Status& reason);
  void stop(const Status& reason);

  net::EventLoop& loop_;
  const std::string group_;
  const StopConditions limits_;
  const WorkerOptions& options_;
  client::Consumer consumer_;
  RecordHandler handler_;
  net::Timer wait_timer_;
  net::Timer idle_timer_;

  Partitions partitions_;
  int64_t turn_count_ = 0;
  int64_t passed_over_ = 0;
  /// The retry topic has records that lie beyond its end as last looked up.
  bool has_new_retries_ = false;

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
  if (is_closing_) {
    return;
  }
  for (auto next = partitions_.begin(); next != partitions_.end();) {
    prepare(next++);
  }
  is_stopping_ = is_stopping_ || summary_.records >= limits_.max_records;
  // With several jobs the partitions take turns, so that a few slow ones cannot keep all workers.
  while (!is_stopping_ && options_.exec.jobs > 1 && may_begin_record() && take_records()) {
  }
  while (!is_stopping_ && handler_.has_idle_worker() &&
         (start_attempt() || (may_begin_record() && take_records()))) {
  }
  consumer_.checkpoint(); // Each record has a mark of its own. This resumes the fetching.
  consumer_.commit_now();
  set_timers();
  if (is_stopping_ && handler_.attempt_count() == 0) {
    is_closing_ = true;
    consumer_.close([this](const Status& closed) {
      note_stop(closed);
      is_finished_ = true;
    });
  }
}

void WorkerJob::prepare(Partitions::iterator partition) {
  auto& [name, work] = *partition;
  if (work.is_in_attempt) {
    return;
  }
  if (work.backlog.is_first_revoked()) {
    work.item.reset();
  }
  while (!work.item) {
    work.backlog.put_back_unwanted();
    const client::ConsumedRecord* record = work.backlog.first();
    if (record == nullptr) {
      partitions_.erase(partition);
      return;
    }
    WorkItem item = WorkItem::from(*record, name.topic == options_.retry.retry_topic);
    if (item.group.empty() || item.group == group_) {
      work.item = std::make_shared<WorkItem>(std::move(item));
      work.is_begun = false;
    } else {
      // Several groups may share a retry topic, and each has only its own failures to try again.
      work.backlog.confirm_first();
    }
  }
}

bool WorkerJob::start_attempt() {
  const int64_t now_ms = wall_clock_ms();
  const bool may_begin = may_begin_record();
  PartitionWork* next = nullptr;
  for (auto& [name, work] : partitions_) {
    const bool is_ready = !work.is_in_attempt && work.item->retry_at_ms <= now_ms &&
                          (work.is_begun || may_begin) && !work.backlog.is_first_revoked();
    if (is_ready && (next == nullptr || work.last_turn < next->last_turn)) {
      next = &work;
    }
  }
  if (next == nullptr) {
    return false;
  }
  Status started =
      next->is_begun ? Status() : next->item->decode(*next->backlog.first(), options_.decoder);
  if (started) {
    started = handler_.attempt(next->item,
                               [this, next](const auto& verdict) { on_verdict(*next, verdict); });
  }
  if (started) {
    next->is_begun = next->is_in_attempt = true;
    next->last_turn = ++turn_count_;
  } else {
    note_stop(started);
  }
  return true;
}

bool WorkerJob::take_records() {
  while (const client::ConsumedRecord* record = consumer_.peek()) {
    idle_timer_.cancel();
    const auto [partition, is_new] = partitions_.try_emplace(*record->partition, consumer_);
    partition->second.backlog.take(
        *record, std::min(max_backlog_bytes, shared_backlog_bytes / std::ssize(partitions_)));
    if (is_new) {
      partition->second.last_turn = ++turn_count_;
      prepare(partition);
      return true;
    }
  }
  if (partitions_.empty()) {
    if (consumer_.is_at_end() && std::exchange(has_new_retries_, false)) {
      consumer_.extend_own_topic();
    }
    is_stopping_ = consumer_.is_at_end();
  }
  return false;
}

bool WorkerJob::may_begin_record() const {
  const int64_t begun =
      std::ranges::count_if(partitions_, [](const auto& entry) { return entry.second.is_begun; });
  return summary_.records + begun < limits_.max_records;
}

void WorkerJob::on_verdict(PartitionWork& work, const Result<RecordHandler::Verdict>& verdict) {
  using enum RecordHandler::Verdict;
  work.is_in_attempt = false;
  if (!verdict) {
    note_stop(verdict.error());
  } else if (*verdict == finished || *verdict == moved_to_retry_topic) {
    summary_.records += *verdict == finished ? 1 : 0;
    has_new_retries_ = has_new_retries_ || *verdict == moved_to_retry_topic;
    work.item.reset();
    work.backlog.confirm_first();
  }
  pump();
}

void WorkerJob::set_timers() {
  const int64_t now_ms = wall_clock_ms();
  int64_t wait_ms = INT64_MAX;
  for (const auto& [name, work] : partitions_) {
    if (!work.is_in_attempt) {
      const int64_t due_in_ms = work.item->retry_at_ms - now_ms;
      wait_ms = std::min({wait_ms, revocation_check_ms, due_in_ms >= 0 ? due_in_ms : INT64_MAX});
    }
  }
  if (wait_ms != INT64_MAX) {
    wait_timer_.start(wait_ms, [this] { pump(); });
  }
  if (std::exchange(passed_over_, consumer_.passed_over()) != consumer_.passed_over()) {
    idle_timer_.cancel();
  }
  if (!is_stopping_ && partitions_.empty() && limits_.idle_timeout_ms &&
      !idle_timer_.is_running()) {
    idle_timer_.start(*limits_.idle_timeout_ms,
                      [this] { stop(is_stopping_ ? Status() : consumer_.explain_timeout()); });
  }
}

void WorkerJob::on_output_closed() {
  summary_.is_output_lost = true;
  stop({});
}

void WorkerJob::on_signal(int number) {
  if (std::exchange(summary_.signal, number) == 0) {
    handler_.explain_wait(number);
    stop({});
    return;
  }
  handler_.abandon();
  is_finished_ = is_closing_ || handler_.attempt_count() > 0;
  stop(failure("stopped by a second signal; records since the last commit will be read again"));
}

void WorkerJob::note_stop(const Status& reason) {
  status_ = status_ ? reason : status_;
  is_stopping_ = true;
}

void WorkerJob::stop(const Status& reason) {
  note_stop(reason);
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
