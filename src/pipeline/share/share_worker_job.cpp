#include "pipeline/share/share_worker_job.h"

#include "base/clock.h"
#include "pipeline/share/share_job.h"
#include "pipeline/workers/record_handler.h"

namespace beck::pipeline {
namespace {

using client::AcknowledgeType;

/// No more records are fetched while this many wait for a retry, or they take this much memory.
constexpr size_t max_delayed_records = 500;
constexpr size_t max_delayed_bytes = 32 * mebibyte;

class ShareWorkerJob final : public ShareJob {
public:
  /// `options` and `retry_producer` outlive the job.
  ShareWorkerJob(net::EventLoop& loop, ShareSource source, const WorkerOptions& options,
                 RetryProducer& retry_producer)
      : ShareJob(loop, std::move(source)), options_(options),
        handler_(loop, options, source_.settings.group_id, retry_producer,
                 {[this] { lose_output({}); }, [this] { return is_stopping_; }}),
        retry_timer_(loop) {}

private:
  struct Delivery {
    std::shared_ptr<WorkItem> item;
    client::RecordLock lock;
    /// Of the record as it was stored.
    size_t bytes = 0;
  };

  void take(const client::ConsumedRecord& record, const client::RecordLock& lock) override;
  void advance() override;
  int64_t room() const override;
  bool is_busy() const override { return handler_.attempt_count() > 0 || !delayed_.empty(); }
  void set_exit_deadline() override { handler_.explain_wait(summary_.signal); }
  void abandon() override { handler_.abandon(); }

  void queue_due_retries();
  void start_attempt(const Delivery& delivery);
  void on_verdict(const Delivery& delivery, const Result<RecordHandler::Verdict>& verdict);

  const WorkerOptions& options_;
  /// Those that wait for a worker. Several brokers may each give as many as there was room for.
  std::deque<Delivery> queue_;
  /// Those that wait for a retry. All wait equally long, so the first is due first.
  std::deque<Delivery> delayed_;
  size_t delayed_bytes_ = 0;
  RecordHandler handler_;
  net::Timer retry_timer_;
};

void ShareWorkerJob::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  auto item = std::make_shared<WorkItem>(WorkItem::from(record, false));
  item->failed_tries = record.delivery_count - 1;
  if (const Status decoded = item->decode(record, options_.decoder); !decoded) {
    note_stop(decoded);
    return;
  }
  const size_t bytes = record.key.value_or("").size() + record.value.value_or("").size() +
                       record.encoded_headers.size();
  queue_.push_back({std::move(item), lock, bytes});
}

int64_t ShareWorkerJob::room() const {
  if (delayed_.size() >= max_delayed_records || delayed_bytes_ >= max_delayed_bytes) {
    return 0;
  }
  return options_.exec.jobs - handler_.attempt_count() - std::ssize(queue_);
}

void ShareWorkerJob::advance() {
  queue_due_retries();
  for (; !queue_.empty() && (is_stopping_ || handler_.has_idle_worker()); queue_.pop_front()) {
    if (is_stopping_ || !consumer_.holds(queue_.front().lock)) {
      give_back(queue_.front().lock);
    } else {
      start_attempt(queue_.front());
    }
  }
}

void ShareWorkerJob::queue_due_retries() {
  for (; !delayed_.empty(); delayed_.pop_front()) {
    const int64_t wait_ms = delayed_.front().item->retry_at_ms - wall_clock_ms();
    if (wait_ms > 0 && !is_stopping_) {
      retry_timer_.start(wait_ms, [this] { pump(); });
      return;
    }
    delayed_bytes_ -= delayed_.front().bytes;
    queue_.push_back(std::move(delayed_.front()));
  }
}

void ShareWorkerJob::start_attempt(const Delivery& delivery) {
  const Status started = handler_.attempt(
      delivery.item, [this, delivery](const auto& verdict) { on_verdict(delivery, verdict); });
  if (!started) {
    note_stop(started);
    retry_timer_.start(0, [this] { pump(); }); // The delayed records are to be given back too.
  }
}

void ShareWorkerJob::on_verdict(const Delivery& delivery,
                                const Result<RecordHandler::Verdict>& verdict) {
  using Verdict = RecordHandler::Verdict;
  if (!verdict) {
    // To go on could use up the deliveries of every record in the queue.
    note_stop(verdict.error());
  }
  switch (verdict ? *verdict : Verdict::interrupted) {
  case Verdict::finished:
  case Verdict::moved_to_retry_topic:
    settle(delivery.lock, AcknowledgeType::accept);
    break;
  case Verdict::release:
    settle(delivery.lock, AcknowledgeType::release);
    break;
  case Verdict::reject:
    settle(delivery.lock, AcknowledgeType::reject);
    break;
  case Verdict::retry_in_place:
    delayed_bytes_ += delivery.bytes;
    delayed_.push_back(delivery);
    break;
  case Verdict::interrupted:
    give_back(delivery.lock);
    break;
  }
  pump();
}

} // namespace

Result<ReadSummary> run_share_worker_job(net::EventLoop& loop, ShareSource source,
                                         const WorkerOptions& options) {
  RetryProducer retry_producer(loop, source.settings.client);
  BECK_TRY(retry_producer.await_topics(options.retry));
  return ShareWorkerJob(loop, std::move(source), options, retry_producer).run();
}

} // namespace beck::pipeline
