#include "cmd/consume/consume_job.h"

#include "base/heap.h"
#include "base/logging.h"
#include "client/consumer/consumer.h"
#include "cmd/cli/progress.h"
#include "cmd/consume/background_output.h"
#include "cmd/consume/stop_signals.h"
#include "cmd/consume/unread_records.h"

#include <cerrno>

namespace beck::cmd {
namespace {

/// How long after a signal a stalled reader has to take what is already formatted.
constexpr int64_t stalled_output_grace_ms = 1'000;
/// Nothing tells a writer that its pipe was read, so it looks: at once, and then less often.
constexpr int64_t max_reader_check_ms = 64;

class Consumption {
public:
  Consumption(net::EventLoop& loop, ConsumeJob job)
      : loop_(loop), job_(std::move(job)),
        follows_reader_(!job_.settings.group_id.empty() && job_.settings.commits &&
                        BackgroundOutput::is_pipe()),
        consumer_(loop, job_.settings, std::move(job_.subscription),
                  {[this] { pump(); }, [this](const Error& error) { stop(error); }}),
        output_(loop, follows_reader_, [this] { on_output_lost({}); }), idle_timer_(loop),
        grace_timer_(loop), reader_timer_(loop), progress_(loop) {}

  Result<ConsumeSummary> run();

private:
  void pump();
  /// Formats records until the buffer is full or there are no more.
  void format_records();
  Status format(const client::ConsumedRecord& record);
  void write_out();
  void confirm_read_records();
  void watch_reader(int64_t delay_ms);
  Progress::State measure() const;
  void on_output_lost(const Status& reason);
  void on_signal(int number);
  void stop(const Status& reason);
  void note(const Status& outcome) { status_ = status_ ? outcome : status_; }

  net::EventLoop& loop_;
  ConsumeJob job_;
  /// A record is confirmed when it has been read from the pipe, instead of when it is written.
  const bool follows_reader_;
  client::Consumer consumer_;
  BackgroundOutput output_;
  net::Timer idle_timer_;
  net::Timer grace_timer_;
  net::Timer reader_timer_;
  UnreadRecords unread_;
  Progress progress_;
  int64_t written_bytes_ = 0;
  ConsumeSummary summary_;
  Status status_;
  bool is_stopping_ = false;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

Result<ConsumeSummary> Consumption::run() {
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  if (job_.shows_progress) {
    progress_.start("read", [this] { return measure(); });
  }
  consumer_.start();
  while (!is_finished_) {
    loop_.run_once();
  }
  BECK_TRY(status_);
  return summary_;
}

void Consumption::pump() {
  if (is_closing_) {
    return;
  }
  if (!is_stopping_) {
    format_records();
  }
  if (!output_.is_writing() && !summary_.is_output_lost) {
    write_out();
    if (!is_stopping_ && output_.is_writing()) {
      format_records();
    }
  }
  confirm_read_records();
  if (is_stopping_ && ((!output_.is_writing() && unread_.empty()) || summary_.is_output_lost)) {
    is_closing_ = true;
    consumer_.close([this](const Status& closed) {
      note(closed);
      is_finished_ = true;
    });
  }
}

void Consumption::format_records() {
  const int64_t count_before = summary_.records;
  while (!output_.is_full() && summary_.records < job_.max_records) {
    const client::ConsumedRecord* record = consumer_.peek();
    if (record == nullptr) {
      is_stopping_ = consumer_.is_at_end();
      break;
    }
    if (const Status formatted = format(*record); !formatted) [[unlikely]] {
      note(formatted);
      is_stopping_ = true;
      break;
    }
    consumer_.pop();
    if (follows_reader_) {
      unread_.add(written_bytes_ + std::ssize(output_.buffer()), consumer_.last_popped());
    }
    ++summary_.records;
  }
  is_stopping_ = is_stopping_ || summary_.records == job_.max_records;

  // Time spent waiting for the reader is not time without records.
  if (summary_.records != count_before || output_.is_full()) {
    idle_timer_.cancel();
  }
  if (job_.idle_timeout_ms && !output_.is_full() && !idle_timer_.is_running()) {
    idle_timer_.start(*job_.idle_timeout_ms, [this] {
      if (!is_stopping_) {
        stop(consumer_.health());
      }
    });
  }
}

Status Consumption::format(const client::ConsumedRecord& record) {
  const size_t size_before = output_.buffer().size();
  const Status formatted = job_.formatter(record, output_.buffer());
  if (formatted) [[likely]] {
    return {};
  }
  output_.buffer().resize(size_before);
  const Error error = formatted.error().within(
      fmt::format("cannot print offset {} of {}", record.offset, *record.partition));
  if (!job_.skips_bad_records) {
    return error;
  }
  log_warning("{}; skipping it", error.message);
  return {};
}

void Consumption::write_out() {
  client::Checkpoint checkpoint = consumer_.checkpoint();
  if (follows_reader_) {
    checkpoint.marks.clear();
  }
  if (output_.buffer().empty()) {
    consumer_.confirm(checkpoint);
    return;
  }
  written_bytes_ += std::ssize(output_.buffer());
  output_.write([this, checkpoint = std::move(checkpoint)](const Status& written) {
    if (!written) {
      on_output_lost(written.error().system_code == EPIPE ? Status() : written);
    } else if (!is_closing_) {
      consumer_.confirm(checkpoint);
      watch_reader(1);
      pump();
    }
  });
}

void Consumption::confirm_read_records() {
  if (unread_.empty()) {
    return;
  }
  consumer_.confirm(unread_.take_within(output_.bytes_read()));
  if (!reader_timer_.is_running()) {
    watch_reader(1);
  }
}

void Consumption::watch_reader(int64_t delay_ms) {
  if (!unread_.empty() && !is_closing_) {
    reader_timer_.start(delay_ms, [this, delay_ms] {
      watch_reader(std::min(2 * delay_ms, max_reader_check_ms));
      pump();
    });
  }
}

Progress::State Consumption::measure() const {
  Progress::State state{summary_.records, written_bytes_};
  if (const auto remaining = consumer_.remaining(); remaining && state.records > 0) {
    const int64_t total = std::min(state.records + *remaining, job_.max_records);
    state.share_done = static_cast<double>(state.records) / static_cast<double>(total);
  }
  return state;
}

void Consumption::on_output_lost(const Status& reason) {
  summary_.is_output_lost = true;
  stop(reason);
}

void Consumption::on_signal(int number) {
  if (std::exchange(summary_.signal, number) != 0) {
    note(failure("stopped by a second signal; records since the last commit will be read again"));
    is_finished_ = true;
    return;
  }
  grace_timer_.start(stalled_output_grace_ms, [this] {
    if (!is_closing_) {
      on_output_lost({});
    }
  });
  stop({});
}

void Consumption::stop(const Status& reason) {
  note(reason);
  is_stopping_ = true;
  pump();
}

} // namespace

Result<ConsumeSummary> run_consume_job(ConsumeJob job) {
  keep_freed_memory();
  net::EventLoop loop;
  return Consumption(loop, std::move(job)).run();
}

} // namespace beck::cmd
