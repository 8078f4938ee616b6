#include "pipeline/consume/print_job.h"

#include "base/heap.h"
#include "base/logging.h"
#include "client/consumer/consumer.h"
#include "pipeline/output/record_output.h"
#include "pipeline/output/unfinished_records.h"
#include "pipeline/search/record_order.h"
#include "pipeline/stop_signals.h"

namespace beck::pipeline {
namespace {

constexpr ReaderProgress::Delays reader_delays = {.finish_ms = 1'000, .presume_ms = 1'000};

bool commits(const client::ConsumerSettings& settings) {
  return !settings.group_id.empty() && settings.commits;
}

class PrintJob {
public:
  PrintJob(net::EventLoop& loop, ConsumerSource source, PrintOptions options)
      : loop_(loop), limits_(source.limits), options_(std::move(options)),
        has_end_(source.subscription.bounds.has_end()),
        consumer_(loop, source.settings, std::move(source.subscription),
                  {[this] { pump(); }, [this](const Error& error) { stop(error); }}),
        output_(loop, commits(source.settings) ? std::optional(reader_delays) : std::nullopt,
                {[this] { pump(); }, [this](const Status& reason) { on_output_lost(reason); },
                 [this] { return consumer_.partition_counts(); }}),
        idle_timer_(loop) {
    if (options_.keeps_latest) {
      order_ = latest_by_key(consumer_, options_.row_selector, options_.sorts);
    } else if (options_.sorts) {
      order_ = merge_by_timestamp(consumer_);
    }
  }

  Result<ReadSummary> run();

private:
  void pump();
  /// Formats records until the buffer is full or there are no more.
  void format_records();
  const client::ConsumedRecord* peek_in_order();
  /// With those that are not printed.
  int64_t read_count() const {
    return consumer_.passed_over() + (order_ ? order_->taken() : summary_.records);
  }
  Status format(const client::ConsumedRecord& record);
  RecordOutput::Ending ending() const;
  void confirm_finished_records();
  ProgressDisplay::State measure() const;
  void on_output_lost(const Status& reason);
  void on_signal(int number);
  void stop(const Status& reason);
  void note(const Status& outcome) { status_ = status_ ? outcome : status_; }

  net::EventLoop& loop_;
  const StopConditions limits_;
  const PrintOptions options_;
  const bool has_end_;
  client::Consumer consumer_;
  /// Null for the order of arrival.
  std::unique_ptr<RecordOrder> order_;
  RecordOutput output_;
  net::Timer idle_timer_;
  UnfinishedRecords unfinished_;
  ReadSummary summary_;
  Status status_;
  bool is_stopping_ = false;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

Result<ReadSummary> PrintJob::run() {
  // The table of latest records is made in long steps, and a signal that ends it loses nothing.
  std::optional<StopSignals> signals;
  if (!options_.keeps_latest) {
    signals.emplace(loop_, [this](int number) { on_signal(number); });
  }
  if (options_.progress != nullptr) {
    options_.progress->start("read", [this] { return measure(); });
  }
  consumer_.start();
  while (!is_finished_) {
    loop_.run_once();
  }
  BECK_TRY(status_);
  return summary_;
}

void PrintJob::pump() {
  if (is_closing_) {
    return;
  }
  if (!is_stopping_) {
    format_records();
  }
  // A write makes room for the next block.
  output_.advance();
  if (!is_stopping_) {
    format_records();
  }
  if (is_stopping_) {
    output_.end(ending());
    output_.advance();
  }
  confirm_finished_records();
  if (is_stopping_ && output_.is_done()) {
    is_closing_ = true;
    consumer_.close([this](const Status& closed) {
      note(closed);
      is_finished_ = true;
    });
  }
}

const client::ConsumedRecord* PrintJob::peek_in_order() {
  const auto record = order_->peek();
  if (!record) {
    note(record.error());
  }
  return record ? *record : nullptr;
}

void PrintJob::format_records() {
  const int64_t count_before = summary_.records + read_count();
  while (!output_.is_full() && summary_.records < limits_.max_records) {
    const client::ConsumedRecord* record = order_ ? peek_in_order() : consumer_.peek();
    if (record == nullptr) {
      is_stopping_ = !status_ || (order_ ? order_->is_at_end() : consumer_.is_at_end());
      break;
    }
    if (const Status formatted = format(*record); !formatted) [[unlikely]] {
      note(formatted);
      is_stopping_ = true;
      break;
    }
    order_ ? order_->pop() : consumer_.pop();
    if (const int64_t end_byte = output_.end_record(); output_.follows_reader()) {
      unfinished_.add(end_byte, consumer_.last_popped());
    }
    ++summary_.records;
  }
  is_stopping_ = is_stopping_ || summary_.records == limits_.max_records;
  for (client::Checkpoint::Mark& mark : consumer_.checkpoint().marks) {
    if (!output_.follows_reader()) {
      unfinished_.add(output_.total_bytes(), std::move(mark));
    }
  }

  // Time spent waiting for the reader is not time without records.
  if (summary_.records + read_count() != count_before || output_.is_full()) {
    idle_timer_.cancel();
  }
  if (limits_.idle_timeout_ms && !output_.is_full() && !idle_timer_.is_running()) {
    idle_timer_.start(*limits_.idle_timeout_ms, [this] {
      if (!is_stopping_) {
        stop(consumer_.explain_timeout());
      }
    });
  }
}

Status PrintJob::format(const client::ConsumedRecord& record) {
  Status formatted = append_formatted(options_.formatter, record, output_.buffer());
  if (!formatted && options_.skips_bad_records && is_fault_of_record(formatted.error()))
      [[unlikely]] {
    log_warning("{}; skipping it", formatted.error().message);
    formatted = {};
  }
  return formatted;
}

RecordOutput::Ending PrintJob::ending() const {
  if (summary_.records == limits_.max_records) {
    return RecordOutput::Ending::counted;
  }
  const bool is_whole = status_ && (summary_.signal == 0 || !has_end_);
  return is_whole ? RecordOutput::Ending::whole : RecordOutput::Ending::cut_short;
}

void PrintJob::confirm_finished_records() {
  consumer_.confirm(unfinished_.take_within(output_.finished_bytes()));
  if (output_.doubts_last_record()) {
    consumer_.confirm(unfinished_.before_last());
  }
}

ProgressDisplay::State PrintJob::measure() const {
  ProgressDisplay::State state{read_count(), output_.total_bytes()};
  if (const auto remaining = consumer_.remaining(); remaining && state.records > 0) {
    const int64_t total =
        std::min(state.records + *remaining,
                 state.records == summary_.records ? limits_.max_records : INT64_MAX);
    state.share_done = static_cast<double>(state.records) / static_cast<double>(total);
  }
  return state;
}

void PrintJob::on_output_lost(const Status& reason) {
  summary_.is_output_lost = true;
  stop(reason);
}

void PrintJob::on_signal(int number) {
  if (std::exchange(summary_.signal, number) != 0) {
    note(failure("stopped by a second signal; records since the last commit will be read again"));
    is_finished_ = true;
    return;
  }
  output_.set_exit_deadline();
  stop({});
}

void PrintJob::stop(const Status& reason) {
  note(reason);
  is_stopping_ = true;
  pump();
}

} // namespace

Result<ReadSummary> run_print_job(net::EventLoop& loop, ConsumerSource source,
                                  PrintOptions options) {
  keep_freed_memory();
  return PrintJob(loop, std::move(source), std::move(options)).run();
}

} // namespace beck::pipeline
