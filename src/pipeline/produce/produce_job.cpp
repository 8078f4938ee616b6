#include "pipeline/produce/produce_job.h"

#include "base/clock.h"
#include "base/exit_status.h"
#include "base/heap.h"
#include "base/standard_streams.h"
#include "client/waiting.h"
#include "pipeline/produce/acknowledger.h"
#include "pipeline/produce/delivery_tally.h"
#include "pipeline/produce/pacer.h"
#include "pipeline/produce/source_partitions.h"
#include "pipeline/produce/topic_checks.h"
#include "pipeline/produce/transaction_end.h"
#include "pipeline/stop_signals.h"

#include <unistd.h>

namespace beck::pipeline {
namespace {

/// How long the first records of a pipe wait, so that their partitions are checked together.
constexpr int64_t partition_check_ms = 1'000;

/// Whether the record itself is at fault, so that others may well succeed.
bool is_invalid_record(ErrorCode code) {
  return code == ErrorCode::message_too_large || code == ErrorCode::invalid_record ||
         code == ErrorCode::invalid_timestamp;
}

class ProduceJob {
public:
  ProduceJob(net::EventLoop& loop, const ProduceOptions& options)
      : loop_(loop), options_(options),
        producer_(loop, options.settings,
                  {[this] { pump(); }, [this](const auto& lost) { on_undelivered(lost); },
                   [this](const Error& error) { stop(error); }, [this] { report_acknowledged(); }}),
        checks_(options.settings.client), converter_(*options.parser, options.defaults),
        tally_(options.is_text, options.file_name), release_timer_(loop), pace_timer_(loop) {
    if (options.records_per_second) {
      pacer_.emplace(*options.records_per_second);
    }
    if (const auto& id = options.settings.transactional_id) {
      transaction_.emplace(producer_, *id, [this](const Status& ended) { finish(ended); });
    }
  }

  Status run();

private:
  Status check_destination();
  void pump();
  /// If the next record is not due yet, it has pump() called when it is.
  bool waits_for_pacer();
  /// False if there is no record to send now.
  Result<bool> read_record();
  /// As Producer::try_send.
  Result<bool> try_send_record();
  void on_invalid(const Error& error);
  /// While the producer is held: stops with nothing written.
  void refuse_input(const Error& error);
  void report_acknowledged();
  void await_acknowledgement();
  void on_undelivered(const client::Undelivered& lost);
  /// Goes on without so many invalid records.
  void skip(int32_t count, std::string_view reason);
  void on_signal(int number);
  void stop(const Status& reason);
  void finish(Status result);
  Status outcome() const;
  ProgressDisplay::State measure() const;
  const client::ProducerRecord& record() const { return converter_.record(); }

  net::EventLoop& loop_;
  const ProduceOptions& options_;
  client::Producer producer_;
  std::optional<TransactionEnd> transaction_;
  std::optional<Input> input_;
  std::optional<Acknowledger> acknowledger_;
  TopicChecks checks_;
  ItemConverter converter_;
  DeliveryTally tally_;
  net::Timer release_timer_;
  std::optional<Pacer> pacer_;
  net::Timer pace_timer_;
  const bool is_typed_ = !options_.file && ::isatty(STDIN_FILENO) != 0;
  const bool prompts_ = is_typed_ && ::isatty(STDERR_FILENO) != 0;
  int64_t prompted_count_ = -1;

  /// The converter has a record that the producer has yet to take.
  bool has_record_ = false;
  int64_t now_ms_ = 0;

  bool is_flushing_ = false;
  bool is_stopping_ = false;
  int signal_ = 0;
  Status status_;
  std::optional<Status> result_;
};

Status ProduceJob::run() {
  BECK_TRY(client::wait_for(loop_, [this](auto done) { producer_.start(std::move(done)); }));
  BECK_TRY(check_destination());
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  input_.emplace(loop_, options_.file ? options_.file.number() : STDIN_FILENO, options_.is_text,
                 *options_.splitter, [this] { pump(); });
  acknowledger_.emplace(loop_, *input_, producer_, transaction_ || options_.settings.acks == 0);
  if (options_.progress != nullptr && !is_typed_) {
    options_.progress->start("sent", [this] { return measure(); });
  }
  pump();
  while (!result_) {
    loop_.run_once();
  }
  return *result_;
}

Status ProduceJob::check_destination() {
  if (options_.ask && !options_.defaults.topic.empty()) {
    BECK_TRY(checks_.confirm_name(options_.defaults.topic, options_.ask));
  }
  if (!options_.partition_check_splitter) {
    return {};
  }
  const auto sources = partitions_in_file(loop_, options_, *options_.partition_check_splitter);
  for (const auto& [topic, count] : sources) {
    BECK_TRY(options_.ask ? checks_.confirm_name(topic, options_.ask) : Status());
    BECK_TRY(producer_.await_topic(topic));
  }
  if (sources.empty() && !is_typed_) {
    producer_.hold();
  }
  const Status checked = check_partition_counts(options_, producer_, sources);
  return checked ? checked : failure("{}; nothing was written", checked.error().message);
}

void ProduceJob::pump() {
  if (!input_) {
    return;
  }
  now_ms_ = wall_clock_ms();
  while (!is_stopping_ && !is_flushing_ && !waits_for_pacer()) {
    const Result<bool> is_read = has_record_ ? Result<bool>(true) : read_record();
    if (is_read && !*is_read) {
      break;
    }
    has_record_ = true;
    const Result<bool> is_sent = is_read ? try_send_record() : is_read;
    if (!is_sent) {
      on_invalid(is_sent.error());
      continue;
    }
    if (!*is_sent) {
      return;
    }
    has_record_ = false;
    if (pacer_) {
      pacer_->note_sent(steady_clock_ns());
    }
    acknowledger_->note_item(record().tag);
    if (options_.is_synchronous) {
      await_acknowledgement();
    }
  }
  if (is_stopping_ || is_flushing_) {
    return;
  }
  acknowledger_->note_item(record().tag);
  if (producer_.is_held() && input_->writer() != nullptr) {
    if (const Status checked =
            check_partition_counts(options_, producer_, input_->writer()->partition_counts());
        !checked) {
      refuse_input(checked.error());
      return;
    }
  }
  if (producer_.oldest_tag() == INT64_MAX) {
    report_acknowledged(); // No answer from a broker is due that would do it.
  }
  if (input_->has_ended()) {
    const Status& read = input_->status();
    stop(read ? read : read.error().within(tally_.place(options_.splitter->number())));
  } else if (prompts_ &&
             std::exchange(prompted_count_, tally_.read_count()) != tally_.read_count()) {
    std::fputs(">", stderr);
  }
}

bool ProduceJob::waits_for_pacer() {
  const int64_t delay_ms = pacer_ && !has_record_ ? pacer_->delay_ms(steady_clock_ns()) : 0;
  if (delay_ms > 0) {
    pace_timer_.start(delay_ms, [this] { pump(); });
  }
  return delay_ms > 0;
}

Result<bool> ProduceJob::read_record() {
  std::optional<InputItem> item = input_->next();
  while (item && converter_.is_blank(*item)) [[unlikely]] {
    item = input_->next();
  }
  if (!item) {
    return false;
  }
  tally_.note_read();
  BECK_TRY(converter_.convert(*item, now_ms_));
  return true;
}

Result<bool> ProduceJob::try_send_record() {
  if (options_.ask && options_.defaults.topic.empty()) {
    BECK_TRY(checks_.confirm_name(record().topic, options_.ask));
  }
  if (const int64_t timestamp = record().contents.timestamp;
      options_.checks_ages && timestamp >= 0 && timestamp < now_ms_) {
    if (Result<bool> exists = producer_.has_topic(record().topic); !exists || !*exists) {
      return exists;
    }
    BECK_TRY(checks_.check_age(record().topic, now_ms_ - timestamp));
  }
  if (producer_.is_held() && !release_timer_.is_running()) [[unlikely]] {
    release_timer_.start(partition_check_ms, [this] { producer_.release(); });
  }
  return producer_.try_send(record());
}

void ProduceJob::refuse_input(const Error& error) {
  producer_.drop_unsent();
  acknowledger_->note_lost(0);
  stop(failure("{}; nothing was written", error.message));
}

void ProduceJob::report_acknowledged() {
  if (acknowledger_) {
    acknowledger_->report();
  }
}

void ProduceJob::finish(Status result) {
  result ? acknowledger_->report_success() : acknowledger_->report();
  result_ = std::move(result);
}

void ProduceJob::on_invalid(const Error& error) {
  const Error placed = error.within(tally_.place(record().tag));
  if (producer_.is_held() && error.code == ErrorCode::unknown_topic_or_partition) {
    refuse_input(placed);
    return;
  }
  // Without the topic or the partition that the command names, no line would fare better.
  const bool is_of_line = error.code == ErrorCode::unknown_server_error ||
                          is_invalid_record(error.code) || options_.defaults.topic.empty() ||
                          (!options_.defaults.partition && record().partition &&
                           producer_.has_topic(options_.defaults.topic));
  if (!options_.skips_invalid || !is_of_line) {
    stop(placed);
    return;
  }
  has_record_ = false;
  skip(1, placed.message);
}

void ProduceJob::await_acknowledgement() {
  is_flushing_ = true;
  producer_.flush([this, is_last = is_stopping_](const Status& flushed) {
    if (transaction_ && transaction_->has_begun()) {
      return;
    }
    is_flushing_ = false;
    status_ = status_ ? flushed : status_;
    is_stopping_ = is_stopping_ || !flushed;
    if (is_last && transaction_) {
      transaction_->commit();
    } else if (is_last) {
      finish(outcome());
    } else if (is_stopping_) {
      await_acknowledgement();
    } else {
      pump();
    }
  });
}

void ProduceJob::on_undelivered(const client::Undelivered& lost) {
  if (transaction_) {
    stop(failure("{}", tally_.describe(lost)));
  } else if (options_.skips_invalid && is_invalid_record(lost.error.code)) {
    skip(lost.count, tally_.describe(lost));
  } else {
    tally_.note_lost(lost);
    acknowledger_->note_lost(lost.tag);
    stop({});
  }
}

void ProduceJob::skip(int32_t count, std::string_view reason) {
  tally_.note_skipped(count);
  if (options_.progress != nullptr) {
    options_.progress->clear();
  }
  print_notice(fmt::format("{}; skipping {}", reason,
                           count == 1 ? "it" : fmt::format("it and {} more", count - 1)));
}

void ProduceJob::on_signal(int number) {
  const auto stopped = [number](std::string_view how) {
    return Error{.message = fmt::format("stopped {}", how),
                 .cause = ExitStatus(signal_exit_status(number))};
  };
  if (std::exchange(signal_, number) == 0) {
    stop(transaction_ ? stopped("by a signal") : Status());
  } else if (transaction_) {
    finish(transaction_->cut_short(stopped("by a second signal")));
  } else {
    finish(stopped("with records still unacknowledged"));
  }
}

void ProduceJob::stop(const Status& reason) {
  const bool was_stopping = std::exchange(is_stopping_, true);
  if (transaction_ && !reason) {
    transaction_->abort(reason.error());
  } else if (!was_stopping) {
    status_ = reason;
    if (!is_flushing_) {
      await_acknowledgement();
    }
  }
}

Status ProduceJob::outcome() const {
  BECK_TRY(tally_.outcome(status_, has_record_));
  return signal_ == 0 ? Status() : silent_exit(signal_exit_status(signal_));
}

ProgressDisplay::State ProduceJob::measure() const {
  ProgressDisplay::State state{tally_.read_count() - tally_.skipped_count(), input_->bytes_read()};
  if (const int64_t total = input_->total_bytes(); total > 0) {
    state.share_done = static_cast<double>(state.bytes) / static_cast<double>(total);
  }
  return state;
}

} // namespace

Status run_produce_job(net::EventLoop& loop, const ProduceOptions& options) {
  keep_freed_memory();
  return ProduceJob(loop, options).run();
}

} // namespace beck::pipeline
