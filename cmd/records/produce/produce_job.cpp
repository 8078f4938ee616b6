#include "cmd/records/produce/produce_job.h"

#include "base/clock.h"
#include "base/heap.h"
#include "client/waiting.h"
#include "cmd/cli/exit_status.h"
#include "cmd/cli/output.h"
#include "cmd/cli/progress.h"
#include "cmd/records/produce/acknowledger.h"
#include "cmd/records/produce/source_partitions.h"
#include "cmd/records/produce/topic_checks.h"
#include "cmd/records/produce/transaction_end.h"
#include "cmd/records/stop_signals.h"

namespace beck::cmd {
namespace {

/// How long the first records of a pipe wait, so that their partitions are checked together.
constexpr int64_t partition_check_ms = 1'000;

/// Whether the record itself is at fault, so that others may well succeed.
bool is_invalid_record(ErrorCode code) {
  return code == ErrorCode::message_too_large || code == ErrorCode::invalid_record ||
         code == ErrorCode::invalid_timestamp;
}

class Production {
public:
  Production(net::EventLoop& loop, const ProduceJob& job)
      : loop_(loop), job_(job),
        producer_(loop, job.settings,
                  {[this] { pump(); }, [this](const auto& lost) { on_undelivered(lost); },
                   [this](const Error& error) { stop(error); }, [this] { report_acknowledged(); }}),
        checks_(job.settings.client), progress_(loop), release_timer_(loop) {
    if (const auto& id = job.settings.transactional_id) {
      transaction_.emplace(producer_, *id, [this](const Status& ended) { finish(ended); });
    }
  }

  Status run();

private:
  Status check_destination();
  void pump();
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
  void on_signal(int number);
  void stop(const Status& reason);
  void finish(Status result);
  Status outcome() const;
  Progress::State measure() const;
  std::string_view unit() const { return job_.is_text ? "line" : "record"; }
  std::string place(int64_t number) const;

  net::EventLoop& loop_;
  const ProduceJob& job_;
  client::Producer producer_;
  std::optional<TransactionEnd> transaction_;
  std::optional<Input> input_;
  std::optional<Acknowledger> acknowledger_;
  TopicChecks checks_;
  Progress progress_;
  net::Timer release_timer_;
  const bool is_typed_ = !job_.file && ::isatty(STDIN_FILENO) != 0;
  const bool prompts_ = is_typed_ && ::isatty(STDERR_FILENO) != 0;
  int64_t prompted_count_ = -1;
  int64_t read_count_ = 0;
  int64_t skipped_count_ = 0;

  client::ProducerRecord record_;
  std::vector<record::Header> headers_;
  bool has_record_ = false;
  int64_t now_ms_ = 0;

  bool is_flushing_ = false;
  bool is_stopping_ = false;
  int signal_ = 0;
  Status status_;
  std::optional<client::Undelivered> first_lost_;
  int64_t lost_count_ = 0;
  std::optional<Status> result_;
};

Status Production::run() {
  BECK_TRY(client::wait_for(loop_, [this](auto done) { producer_.start(std::move(done)); }));
  BECK_TRY(check_destination());
  const StopSignals signals(loop_, [this](int number) { on_signal(number); });
  input_.emplace(loop_, job_.file ? job_.file.number() : STDIN_FILENO, job_.is_text, *job_.splitter,
                 [this] { pump(); });
  acknowledger_.emplace(loop_, *input_, producer_, transaction_ || job_.settings.acks == 0);
  if (job_.shows_progress && !is_typed_) {
    progress_.start("sent", [this] { return measure(); });
  }
  pump();
  while (!result_) {
    loop_.run_once();
  }
  return *result_;
}

Status Production::check_destination() {
  if (job_.terminal && !job_.topic.empty()) {
    BECK_TRY(checks_.confirm_name(job_.topic, *job_.terminal));
  }
  if (!job_.partition_check_splitter) {
    return {};
  }
  const auto sources = partitions_in_file(loop_, job_, *job_.partition_check_splitter);
  for (const auto& [topic, count] : sources) {
    BECK_TRY(job_.terminal ? checks_.confirm_name(topic, *job_.terminal) : Status());
    BECK_TRY(producer_.await_topic(topic));
  }
  if (sources.empty() && !is_typed_) {
    producer_.hold();
  }
  const Status checked = check_partition_counts(job_, producer_, sources);
  return checked ? checked : failure("{}; nothing was written", checked.error().message);
}

void Production::pump() {
  if (!input_) {
    return;
  }
  now_ms_ = wall_clock_ms();
  while (!is_stopping_ && !is_flushing_) {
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
    acknowledger_->note_item(record_.tag);
    if (job_.is_synchronous) {
      await_acknowledgement();
    }
  }
  if (is_stopping_ || is_flushing_) {
    return;
  }
  acknowledger_->note_item(record_.tag);
  if (producer_.is_held() && input_->writer() != nullptr) {
    if (const Status checked =
            check_partition_counts(job_, producer_, input_->writer()->partition_counts());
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
    stop(read ? read : read.error().within(place(job_.splitter->number())));
  } else if (prompts_ && std::exchange(prompted_count_, read_count_) != read_count_) {
    std::fputs(">", stderr);
  }
}

Result<bool> Production::read_record() {
  std::optional<InputItem> item = input_->next();
  while (item && item->status && job_.parser->is_blank(item->text)) [[unlikely]] {
    item = input_->next();
  }
  if (!item) {
    return false;
  }
  ++read_count_;
  record_.topic = job_.topic;
  record_.partition = job_.partition;
  record_.contents.timestamp = now_ms_;
  record_.contents.key.reset();
  record_.contents.value.reset();
  record_.tag = item->number;
  BECK_TRY(item->status);
  headers_.clear();
  for (const auto& [key, value] : job_.headers) {
    headers_.push_back({key, value});
  }
  BECK_TRY(job_.parser->parse(item->text, record_, headers_));
  record::NewRecord& contents = record_.contents;
  contents.headers = headers_;
  if (job_.empty_is_null) {
    contents.key = contents.key == "" ? std::nullopt : contents.key;
    contents.value = contents.value == "" ? std::nullopt : contents.value;
  }
  return true;
}

Result<bool> Production::try_send_record() {
  if (job_.terminal && job_.topic.empty()) {
    BECK_TRY(checks_.confirm_name(record_.topic, *job_.terminal));
  }
  if (const int64_t timestamp = record_.contents.timestamp;
      job_.checks_ages && timestamp >= 0 && timestamp < now_ms_) {
    if (Result<bool> exists = producer_.has_topic(record_.topic); !exists || !*exists) {
      return exists;
    }
    BECK_TRY(checks_.check_age(record_.topic, now_ms_ - timestamp));
  }
  if (producer_.is_held() && !release_timer_.is_running()) [[unlikely]] {
    release_timer_.start(partition_check_ms, [this] { producer_.release(); });
  }
  return producer_.try_send(record_);
}

void Production::refuse_input(const Error& error) {
  producer_.drop_unsent();
  acknowledger_->note_lost(0);
  stop(failure("{}; nothing was written", error.message));
}

void Production::report_acknowledged() {
  if (acknowledger_) {
    acknowledger_->report();
  }
}

void Production::finish(Status result) {
  result ? acknowledger_->report_success() : acknowledger_->report();
  result_ = std::move(result);
}

void Production::on_invalid(const Error& error) {
  const Error placed = error.within(place(record_.tag));
  if (producer_.is_held() && error.code == ErrorCode::unknown_topic_or_partition) {
    refuse_input(placed);
    return;
  }
  // Without the topic or the partition that the command names, no line would fare better.
  const bool is_of_line = error.code == ErrorCode::unknown_server_error ||
                          is_invalid_record(error.code) || job_.topic.empty() ||
                          (!job_.partition && record_.partition && producer_.has_topic(job_.topic));
  if (!job_.skips_invalid || !is_of_line) {
    stop(placed);
    return;
  }
  has_record_ = false;
  ++skipped_count_;
  progress_.clear();
  print_notice(placed.message + "; skipping it");
}

void Production::await_acknowledgement() {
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

void Production::on_undelivered(const client::Undelivered& lost) {
  if (transaction_) {
    stop(failure("{}: cannot deliver to {}: {}", place(lost.tag), lost.partition,
                 lost.error.message));
    return;
  }
  if (job_.skips_invalid && is_invalid_record(lost.error.code)) {
    skipped_count_ += lost.count;
    progress_.clear();
    print_notice(
        fmt::format("{}: cannot deliver to {}: {}; skipping {}", place(lost.tag), lost.partition,
                    lost.error.message,
                    lost.count == 1 ? "it" : fmt::format("it and {} more", lost.count - 1)));
    return;
  }
  lost_count_ += lost.count;
  acknowledger_->note_lost(lost.tag);
  // Partitions answer in any order, and all lines before the one that is named must be delivered.
  if (!first_lost_ || lost.tag < first_lost_->tag) {
    first_lost_ = lost;
  }
  stop({});
}

void Production::on_signal(int number) {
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

void Production::stop(const Status& reason) {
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

Status Production::outcome() const {
  if (first_lost_) {
    const int64_t count = lost_count_ + skipped_count_ + (has_record_ ? 1 : 0);
    return failure("{}: cannot deliver to {}: {}; {} of the {} {}s read {} not acknowledged",
                   place(first_lost_->tag), first_lost_->partition, first_lost_->error.message,
                   count, read_count_, unit(), count == 1 ? "was" : "were");
  }
  BECK_TRY(status_);
  if (skipped_count_ > 0) {
    return failure("skipped {} of {} records as invalid, and delivered {}", skipped_count_,
                   read_count_, read_count_ - skipped_count_ - (has_record_ ? 1 : 0));
  }
  return signal_ == 0 ? Status() : silent_exit(signal_exit_status(signal_));
}

Progress::State Production::measure() const {
  Progress::State state{read_count_ - skipped_count_, input_->bytes_read()};
  if (const int64_t total = input_->total_bytes(); total > 0) {
    state.share_done = static_cast<double>(state.bytes) / static_cast<double>(total);
  }
  return state;
}

std::string Production::place(int64_t number) const {
  return job_.file_name.empty() ? fmt::format("{} {}", unit(), number) : job_.file_name;
}

} // namespace

Status run_produce_job(const ProduceJob& job) {
  keep_freed_memory();
  net::EventLoop loop;
  return Production(loop, job).run();
}

} // namespace beck::cmd
