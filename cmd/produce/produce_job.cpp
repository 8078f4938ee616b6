#include "cmd/produce/produce_job.h"

#include "base/clock.h"
#include "client/waiting.h"
#include "cmd/produce/line_input.h"

#include <csignal>

namespace beck::cmd {
namespace {

/// What shells add to a signal's number to make an exit status.
constexpr int signal_status_base = 128;

class Production {
public:
  Production(net::EventLoop& loop, const ProduceJob& job)
      : loop_(loop), job_(job),
        producer_(loop, job.settings,
                  {[this] { pump(); }, [this](const auto& lost) { on_undelivered(lost); }}) {}

  Status run();

private:
  void pump();
  /// False if there is no record to send now.
  Result<bool> read_record();
  void await_acknowledgement();
  void on_undelivered(const client::Undelivered& lost);
  void on_signal(int number);
  void stop(const Status& reason);
  Status outcome() const;

  net::EventLoop& loop_;
  const ProduceJob& job_;
  client::Producer producer_;
  std::optional<LineInput> input_;
  const bool prompts_ = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0;
  int64_t prompted_line_ = -1;

  client::ProducerRecord record_;
  std::vector<record::Header> headers_;
  bool has_record_ = false;
  int64_t now_ms_ = 0;

  bool is_flushing_ = false;
  bool is_stopping_ = false;
  bool is_finished_ = false;
  int signal_ = 0;
  Status status_;
  std::optional<client::Undelivered> first_lost_;
  int64_t lost_count_ = 0;
};

Status Production::run() {
  BECK_TRY(client::wait_for(loop_, [this](auto done) { producer_.start(std::move(done)); }));
  const net::SignalWatcher interrupt(loop_, SIGINT, [this] { on_signal(SIGINT); });
  const net::SignalWatcher terminate(loop_, SIGTERM, [this] { on_signal(SIGTERM); });
  input_.emplace(loop_, job_.settings.max_request_size * job_.max_expansion, [this] { pump(); });
  pump();
  while (!is_finished_) {
    loop_.run_once();
  }
  return outcome();
}

void Production::pump() {
  now_ms_ = wall_clock_ms();
  while (!is_stopping_ && !is_flushing_) {
    const Result<bool> is_read = has_record_ ? Result<bool>(true) : read_record();
    if (is_read && !*is_read) {
      break;
    }
    has_record_ = true;
    const Result<bool> is_sent = is_read ? producer_.try_send(record_) : is_read;
    if (!is_sent) {
      stop(is_sent.error().within(fmt::format("line {}", input_->line_number())));
    }
    if (!is_sent || !*is_sent) {
      return;
    }
    has_record_ = false;
    if (job_.is_synchronous) {
      await_acknowledgement();
    }
  }
  if (is_stopping_ || is_flushing_) {
    return;
  }
  if (input_->has_ended()) {
    stop(input_->status());
  } else if (prompts_ && prompted_line_ != input_->line_number()) {
    prompted_line_ = input_->line_number();
    std::fputs(">", stderr);
  }
}

Result<bool> Production::read_record() {
  while (const auto line = input_->next()) {
    record_ = {job_.topic, job_.partition, {.timestamp = now_ms_}, input_->line_number()};
    headers_.clear();
    for (const auto& [key, value] : job_.headers) {
      headers_.push_back({key, value});
    }
    Result<bool> is_record = job_.parser->parse(*line, record_, headers_);
    if (is_record && !*is_record) {
      continue;
    }
    record::NewRecord& contents = record_.contents;
    contents.headers = headers_;
    if (job_.empty_is_null) {
      contents.key = contents.key == "" ? std::nullopt : contents.key;
      contents.value = contents.value == "" ? std::nullopt : contents.value;
    }
    return is_record;
  }
  return false;
}

void Production::await_acknowledgement() {
  is_flushing_ = true;
  producer_.flush([this, is_last = is_stopping_](const Status& flushed) {
    is_flushing_ = false;
    status_ = status_ ? flushed : status_;
    is_stopping_ = is_stopping_ || !flushed;
    if (is_last) {
      is_finished_ = true;
    } else if (is_stopping_) {
      await_acknowledgement();
    } else {
      pump();
    }
  });
}

void Production::on_undelivered(const client::Undelivered& lost) {
  lost_count_ += lost.count;
  if (!first_lost_) {
    first_lost_ = lost;
  }
  stop({});
}

void Production::on_signal(int number) {
  if (std::exchange(signal_, number) != 0) {
    status_ = Error{.message = "stopped with records still unacknowledged",
                    .system_code = -(signal_status_base + number)};
    is_finished_ = true;
    return;
  }
  stop({});
}

void Production::stop(const Status& reason) {
  if (!std::exchange(is_stopping_, true)) {
    status_ = reason;
    if (!is_flushing_) {
      await_acknowledgement();
    }
  }
}

Status Production::outcome() const {
  if (first_lost_) {
    const int64_t count = lost_count_ + (has_record_ ? 1 : 0);
    return failure("line {}: cannot deliver to {}: {}; {} of the {} lines read {} not acknowledged",
                   first_lost_->tag, first_lost_->partition, first_lost_->error.message, count,
                   input_->line_number(), count == 1 ? "was" : "were");
  }
  BECK_TRY(status_);
  return signal_ == 0 ? Status() : silent_exit(signal_status_base + signal_);
}

} // namespace

Status run_produce_job(const ProduceJob& job) {
  net::EventLoop loop;
  return Production(loop, job).run();
}

} // namespace beck::cmd
