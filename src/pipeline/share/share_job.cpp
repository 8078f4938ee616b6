#include "pipeline/share/share_job.h"

#include "base/standard_streams.h"
#include "pipeline/share/archived_records.h"
#include "pipeline/stop_signals.h"

namespace beck::pipeline {

ShareJob::ShareJob(net::EventLoop& loop, ShareSource source)
    : source_(std::move(source)),
      consumer_(loop, source_.settings, source_.topics,
                {[this](const auto& record, const auto& lock) { on_record(record, lock); },
                 [this] { pump(); }, [this](const Error& error) { stop(error); }}),
      loop_(loop), idle_timer_(loop) {}

Result<ReadSummary> ShareJob::run() {
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  consumer_.start();
  pump();
  while (!is_finished_) {
    loop_.run_once();
  }
  client::Offsets archived;
  for (const auto& [place, partition] : last_deliveries_) {
    archived.emplace(partition, place.second);
  }
  if (const Status restored = restore_archived(source_.settings, archived); !restored) {
    if (!status_) {
      print_notice(status_.error().message);
    }
    return restored.error();
  }
  BECK_TRY(status_);
  return summary_;
}

void ShareJob::on_record(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  if (record.delivery_count >= source_.delivery_limit) {
    last_deliveries_.emplace(std::pair(lock.partition, lock.offset), *record.partition);
  }
  if (is_stopping_ || is_closing_) {
    return;
  }
  idle_timer_.cancel();
  if (summary_.records == source_.limits.max_records) {
    consumer_.acknowledge(lock, client::AcknowledgeType::release);
    return;
  }
  if (record.is_transactional && source_.transaction_refusal) {
    note_stop(source_.transaction_refusal->within(
        fmt::format("offset {} of {}", record.offset, *record.partition)));
    return;
  }
  ++summary_.records;
  take(record, lock);
}

void ShareJob::settle(const client::RecordLock& lock, client::AcknowledgeType type) {
  last_deliveries_.erase({lock.partition, lock.offset});
  consumer_.acknowledge(lock, type);
}

void ShareJob::pump() {
  if (is_closing_) {
    return;
  }
  advance();
  consumer_.want(std::min(room(), wanted()));
  if (is_busy()) {
    return;
  }
  if (wanted() == 0) {
    is_closing_ = true;
    idle_timer_.cancel();
    consumer_.close([this](const Status& closed) {
      note_stop(closed);
      is_finished_ = true;
    });
  } else if (source_.limits.idle_timeout_ms && !idle_timer_.is_running()) {
    // A fetch may have left records behind, and the next needs a moment to bring them.
    const int64_t min_ms = summary_.records > 0 ? 500 : 0;
    idle_timer_.start(std::max(*source_.limits.idle_timeout_ms, min_ms), [this] { on_idle(0); });
  }
}

/// A queue is not known to be empty before the first fetch, which waits for an assignment.
void ShareJob::on_idle(int64_t overtime_ms) {
  constexpr int64_t step_ms = 100;
  constexpr int64_t max_overtime_ms = 10'000;
  const Status health = consumer_.health();
  if (health && !consumer_.has_fetched() && overtime_ms < max_overtime_ms) {
    idle_timer_.start(step_ms, [this, overtime_ms] { on_idle(overtime_ms + step_ms); });
  } else {
    stop(health);
  }
}

void ShareJob::on_signal(int number) {
  if (std::exchange(summary_.signal, number) == 0) {
    set_exit_deadline();
    stop({});
    return;
  }
  abandon();
  note_stop(failure("stopped by a second signal; records that were in hand will come again"));
  is_finished_ = is_closing_ || is_busy();
  pump();
}

void ShareJob::note_stop(const Status& reason) {
  status_ = status_ ? reason : status_;
  is_stopping_ = true;
}

void ShareJob::stop(const Status& reason) {
  note_stop(reason);
  pump();
}

void ShareJob::lose_output(const Status& reason) {
  summary_.is_output_lost = true;
  stop(reason);
}

} // namespace beck::pipeline
