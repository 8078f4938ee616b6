#include "pipeline/share/share_job.h"

#include "base/clock.h"
#include "base/standard_streams.h"
#include "pipeline/share/archived_records.h"
#include "pipeline/stop_signals.h"

namespace beck::pipeline {
namespace {

/// How often a job with an end asks how far its group has got.
constexpr int64_t group_offsets_interval_ms = 200;
constexpr int64_t end_wait_notice_ms = 10'000;

} // namespace

ShareJob::ShareJob(net::EventLoop& loop, ShareSource source)
    : source_(std::move(source)),
      consumer_(loop, source_.settings, source_.topics,
                {[this](const auto& record, const auto& lock) { on_record(record, lock); },
                 [this] { pump(); }, [this](const Error& error) { stop(error); },
                 [this] {
                   if (remaining_) {
                     remaining_->on_acknowledgements_lost();
                   }
                 },
                 [this](const TopicPartition& name) {
                   return !remaining_ || remaining_->has_any_in(name);
                 }}),
      loop_(loop), idle_timer_(loop), remaining_(source_.remaining), end_timer_(loop) {}

Result<ReadSummary> ShareJob::run() {
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  consumer_.start();
  if (remaining_) {
    healthy_at_ms_ = busy_at_ms_ = steady_clock_ms();
    watch_end();
  }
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
  const Result<bool> is_wanted =
      source_.selector == nullptr ? true : source_.selector->selects(record, *record.partition);
  if (!is_wanted) {
    note_stop(is_wanted.error());
    return;
  }
  if (remaining_) {
    remaining_->on_taken(*record.partition, lock);
    busy_at_ms_ = steady_clock_ms();
  }
  if (*is_wanted) {
    ++summary_.records;
    take(record, lock);
  } else {
    settle(lock, client::AcknowledgeType::accept);
  }
}

void ShareJob::settle(const client::RecordLock& lock, client::AcknowledgeType type) {
  last_deliveries_.erase({lock.partition, lock.offset});
  if (remaining_) {
    remaining_->on_let_go(lock, type == client::AcknowledgeType::release);
  }
  consumer_.acknowledge(lock, type);
}

void ShareJob::give_back(const client::RecordLock& lock) {
  if (remaining_) {
    remaining_->on_let_go(lock, true);
  }
  if (consumer_.holds(lock)) {
    consumer_.acknowledge(lock, client::AcknowledgeType::release);
  }
}

int64_t ShareJob::wanted() const {
  if (is_stopping_) {
    return 0;
  }
  return std::min(source_.limits.max_records - summary_.records,
                  remaining_ ? remaining_->count() : INT64_MAX);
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
  } else if (health && remaining_ && wanted() > 0) {
    stop(failure(ErrorCode::request_timed_out, "--timeout-ms passed before the end was reached"));
  } else {
    stop(health);
  }
}

void ShareJob::watch_end() {
  end_timer_.start(group_offsets_interval_ms, [this] {
    if (!is_stopping_ && !is_closing_) {
      consumer_.fetch_offsets([this](const auto& offsets) { on_group_offsets(offsets); });
    }
  });
}

void ShareJob::on_group_offsets(const Result<client::ShareOffsets>& offsets) {
  const int64_t now_ms = steady_clock_ms();
  Status health = consumer_.health();
  if (offsets) {
    remaining_->on_group_offsets(*offsets);
  } else if (health) {
    health = offsets.error();
  }
  healthy_at_ms_ = health ? now_ms : healthy_at_ms_;
  if (!health && now_ms - healthy_at_ms_ >= source_.settings.client.default_api_timeout_ms) {
    note_stop(health);
  }
  if (!health || is_busy() || remaining_->holds_any()) {
    busy_at_ms_ = now_ms;
  } else if (wanted() > 0 && now_ms - busy_at_ms_ >= end_wait_notice_ms &&
             !std::exchange(has_explained_wait_, true)) {
    print_notice(fmt::format("waiting for other members of group '{0}' to finish the last records; "
                             "see 'beck share-groups describe {0} --members'",
                             source_.settings.group_id));
  }
  watch_end();
  pump();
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
