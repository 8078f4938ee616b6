#include "pipeline/perf/producer_run.h"

#include "client/waiting.h"
#include "pipeline/perf/send_statistics.h"
#include "pipeline/produce/transaction_end.h"

namespace beck::pipeline::perf {
namespace {

/// What is known of a record in flight. It travels as the record's tag, and so costs no memory.
struct Sending {
  /// The steady time's lower bits, which come round after 24 days.
  uint64_t clock_ms : 31;
  uint64_t bytes : 32;
  uint64_t is_steady : 1;

  static constexpr uint64_t clock_mask = INT32_MAX;
};

class ProducerRun {
public:
  ProducerRun(const ProducerPlan& plan, Payloads payloads, const PrintLine& print)
      : plan_(plan), payloads_(std::move(payloads)), print_(print),
        producer_(
            loop_, plan.settings,
            {.on_ready = [] {},
             .on_undelivered =
                 [this](const client::Undelivered& lost) {
                   fail(lost.error.within(fmt::format("cannot deliver to {}", lost.partition)));
                 },
             .on_transaction_error = [this](const Error& error) { fail(error); },
             .on_delivered = [this](const client::Delivered& batch) { count(batch); }}) {}

  Status run() {
    BECK_TRY(client::wait_for(loop_, [&](auto done) { producer_.start(std::move(done)); }));
    BECK_TRY(producer_.await_topic(plan_.topic));
    if (plan_.warmup_count > 0) {
      print_(fmt::format("Warmup first {} records. Steady state results will print after the "
                         "complete test summary.",
                         plan_.warmup_count));
    }
    total_ = interval_ = SendStatistics(steady_clock_ms());
    while (sent_ < plan_.record_count) {
      send_some();
      if (const Status settled = settle(); !settled) {
        return failure("{}; {} of {} records were acknowledged", settled.error().message,
                       total_.traffic().records, plan_.record_count);
      }
    }
    print_summary();
    return {};
  }

private:
  /// The loop gets a turn after this much, so that batches leave and latencies are seen on time.
  static constexpr size_t bytes_per_turn = 64 * kibibyte;
  static constexpr size_t min_counted_bytes = 64;

  /// All that remain, or one transaction's.
  void send_some() {
    const int64_t deadline_ms =
        plan_.settings.transactional_id ? steady_clock_ms() + plan_.transaction_ms : INT64_MAX;
    while (sent_ < plan_.record_count && status_) {
      const int64_t now_ms = wait_until_due();
      send(payloads_.next(), now_ms);
      if (now_ms >= deadline_ms) {
        return;
      }
    }
  }

  /// Returns the time.
  int64_t wait_until_due() {
    constexpr double max_pause_ms = 1000;
    for (;;) {
      const int64_t now_ms = steady_clock_ms();
      if (!plan_.records_per_second || !status_) {
        return now_ms;
      }
      const double early_ms = 1000 * static_cast<double>(sent_) / *plan_.records_per_second -
                              static_cast<double>(now_ms - total_.start_ms());
      if (early_ms <= 0) {
        return now_ms;
      }
      client::run_for(loop_, static_cast<int64_t>(std::clamp(early_ms, 1.0, max_pause_ms)));
    }
  }

  /// As in Kafka's script, a wait for buffer.memory is part of the latency.
  void send(ByteView value, int64_t now_ms) {
    if (plan_.warmup_count > 0 && sent_ == plan_.warmup_count) {
      steady_.emplace(now_ms);
    }
    const Sending sending{.clock_ms = static_cast<uint64_t>(now_ms) & Sending::clock_mask,
                          .bytes = static_cast<uint32_t>(value.size()),
                          .is_steady = steady_ ? 1U : 0U};
    const client::ProducerRecord record{.topic = plan_.topic,
                                        .contents = {.timestamp = wall_clock_ms(), .value = value},
                                        .tag = std::bit_cast<int64_t>(sending)};
    Result<bool> is_taken = producer_.try_send(record);
    for (; is_taken && !*is_taken && status_; is_taken = producer_.try_send(record)) {
      loop_.run_once();
    }
    if (!is_taken) {
      fail(is_taken.error());
    }
    ++sent_;
    turn_bytes_ += std::max(value.size(), min_counted_bytes);
    if (turn_bytes_ >= bytes_per_turn) {
      turn_bytes_ = 0;
      loop_.poll();
    }
  }

  /// Waits for what has been sent, and ends its transaction.
  Status settle() {
    if (status_) {
      const Status flushed =
          client::wait_for(loop_, [&](auto done) { producer_.flush(std::move(done)); });
      status_ = status_ ? flushed : status_;
    }
    if (!plan_.settings.transactional_id) {
      return status_;
    }
    std::optional<TransactionEnd> end;
    BECK_TRY(client::wait_for(loop_, [&](auto done) {
      end.emplace(producer_, *plan_.settings.transactional_id, std::move(done));
      status_ ? end->commit() : end->abort(status_.error());
    }));
    if (sent_ < plan_.record_count) {
      producer_.begin_next_transaction();
    }
    return {};
  }

  void count(const client::Delivered& batch) {
    const int64_t now_ms = steady_clock_ms();
    for (const int64_t tag : batch.tags) {
      const auto sending = std::bit_cast<Sending>(tag);
      const auto latency_ms = static_cast<int64_t>(
          (static_cast<uint64_t>(now_ms) - sending.clock_ms) & Sending::clock_mask);
      total_.add(latency_ms, sending.bytes);
      interval_.add(latency_ms, sending.bytes);
      if (sending.is_steady != 0) {
        steady_->add(latency_ms, sending.bytes);
      }
    }
    if (now_ms - interval_.start_ms() >= plan_.reporting_interval_ms) {
      if (steady_ && !std::exchange(has_announced_steady_state_, true)) {
        print_("In steady state.");
      }
      print_(interval_.progress_line(now_ms));
      interval_ = SendStatistics(now_ms);
    }
  }

  void print_summary() const {
    const int64_t now_ms = steady_clock_ms();
    print_(total_.summary_line("records", now_ms));
    if (steady_) {
      print_(steady_->summary_line("steady state records", now_ms));
    }
    if (plan_.prints_metrics) {
      const Traffic& traffic = total_.traffic();
      print_metrics({{"producer-metrics:record-send-rate",
                      traffic.records_per_second(now_ms - total_.start_ms())},
                     {"producer-metrics:record-send-total", static_cast<double>(traffic.records)}},
                    plan_.settings.client.client_id, print_);
    }
  }

  void fail(const Error& error) {
    if (status_) {
      status_ = error;
    }
  }

  const ProducerPlan& plan_;
  Payloads payloads_;
  const PrintLine& print_;
  Status status_;
  int64_t sent_ = 0;
  size_t turn_bytes_ = 0;
  SendStatistics total_{0};
  SendStatistics interval_{0};
  /// Of the records after the warm-up, once the first has been sent.
  std::optional<SendStatistics> steady_;
  bool has_announced_steady_state_ = false;
  net::EventLoop loop_;
  client::Producer producer_;
};

} // namespace

Status measure_producer(const ProducerPlan& plan, Payloads payloads, const PrintLine& print) {
  return ProducerRun(plan, std::move(payloads), print).run();
}

} // namespace beck::pipeline::perf
