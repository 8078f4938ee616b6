#include "pipeline/perf/consumer_run.h"

#include "client/consumer/consumer.h"
#include "client/waiting.h"
#include "pipeline/perf/date_format.h"

namespace beck::pipeline::perf {
namespace {

/// The totals of a test up to some moment.
struct Reading {
  int64_t at_ms = 0;
  Traffic traffic;
  /// How long the member has been without partitions.
  int64_t rebalance_ms = 0;
};

class ConsumerRun {
public:
  ConsumerRun(const ConsumerPlan& plan, client::Subscription subscription, const PrintLine& print)
      : plan_(plan), print_(print),
        consumer_(loop_, plan.settings, std::move(subscription),
                  {[] {}, [this](const Error& error) { status_ = error; }}) {}

  Status run() {
    if (plan_.prints_header) {
      print_(fmt::format("{}, data.consumed.in.MB, MB.sec, data.consumed.in.nMsg, nMsg.sec, "
                         "rebalance.time.ms, fetch.time.ms, fetch.MB.sec, fetch.nMsg.sec",
                         plan_.reporting_interval_ms ? "time, threadId" : "start.time, end.time"));
    }
    consumer_.start();
    read();
    if (status_ && latest_.traffic.records < plan_.record_count) {
      status_ = consumer_.explain_timeout();
    }
    Status closed = client::wait_for(loop_, [&](auto done) { consumer_.close(std::move(done)); });
    BECK_TRY(status_);
    print_summary();
    return closed;
  }

private:
  void read() {
    net::Timer alarm(loop_);
    Reading reported = start_;
    int64_t last_record_ms = start_.at_ms;
    while (status_ && latest_.traffic.records < plan_.record_count) {
      const int64_t left_ms = plan_.timeout_ms - (latest_.at_ms - last_record_ms);
      if (left_ms <= 0) {
        return;
      }
      // The post ends the turn even if the timer fires before the loop has begun to wait.
      alarm.start(left_ms, [this] { loop_.post([] {}); });
      loop_.run_once();
      const bool has_read = take_records();
      advance_clock(has_read);
      last_record_ms = has_read ? latest_.at_ms : last_record_ms;
      if (has_read && plan_.reporting_interval_ms &&
          latest_.at_ms - reported.at_ms >= *plan_.reporting_interval_ms) {
        print_(fmt::format("{}, 0, {}", date_of(latest_), figures_since(reported)));
        reported = latest_;
      }
    }
  }

  /// False if none was ready.
  bool take_records() {
    Traffic& traffic = latest_.traffic;
    const int64_t before = traffic.records;
    while (status_ && traffic.records < plan_.record_count) {
      const client::ConsumedRecord* record = consumer_.peek();
      if (record == nullptr) {
        break;
      }
      ++traffic.records;
      traffic.bytes +=
          std::ssize(record->key.value_or("")) + std::ssize(record->value.value_or(""));
      consumer_.pop();
    }
    if (traffic.records > before) {
      consumer_.confirm(consumer_.checkpoint());
    }
    return traffic.records > before;
  }

  /// As in Kafka's script, a rebalance counts once it has ended with some partitions.
  void advance_clock(bool has_read) {
    latest_.at_ms = steady_clock_ms();
    if (!has_read && consumer_.partition_counts().empty()) {
      unassigned_since_ms_ = unassigned_since_ms_.value_or(latest_.at_ms);
    } else if (unassigned_since_ms_) {
      latest_.rebalance_ms += latest_.at_ms - *unassigned_since_ms_;
      unassigned_since_ms_.reset();
    }
  }

  std::string date_of(const Reading& reading) const {
    return *format_date(plan_.date_format, reading.at_ms + wall_clock_lead_ms_);
  }

  /// The amounts are totals, and the rates and times are since `earlier`.
  std::string figures_since(const Reading& earlier) const {
    const Traffic added{latest_.traffic.records - earlier.traffic.records,
                        latest_.traffic.bytes - earlier.traffic.bytes};
    const int64_t span_ms = latest_.at_ms - earlier.at_ms;
    const int64_t rebalance_ms = latest_.rebalance_ms - earlier.rebalance_ms;
    const int64_t fetch_ms = span_ms - rebalance_ms;
    return fmt::format("{:.4f}, {:.4f}, {}, {:.4f}, {}, {}, {:.4f}, {:.4f}",
                       latest_.traffic.mebibytes(), added.mebibytes_per_second(span_ms),
                       latest_.traffic.records, added.records_per_second(span_ms), rebalance_ms,
                       fetch_ms, added.mebibytes_per_second(fetch_ms),
                       added.records_per_second(fetch_ms));
  }

  void print_summary() const {
    const Traffic& traffic = latest_.traffic;
    if (traffic.records < plan_.record_count) {
      print_(fmt::format("WARNING: Exiting before consuming the expected number of records: "
                         "timeout ({} ms) exceeded. You can use the --timeout option to increase "
                         "the timeout.",
                         plan_.timeout_ms));
    }
    if (!plan_.reporting_interval_ms) {
      print_(fmt::format("{}, {}, {}", date_of(start_), date_of(latest_), figures_since(start_)));
    }
    if (plan_.prints_metrics) {
      print_metrics({{"consumer-coordinator-metrics:rebalance-latency-total",
                      static_cast<double>(latest_.rebalance_ms)},
                     {"consumer-fetch-manager-metrics:records-consumed-rate",
                      traffic.records_per_second(latest_.at_ms - start_.at_ms)},
                     {"consumer-fetch-manager-metrics:records-consumed-total",
                      static_cast<double>(traffic.records)}},
                    plan_.settings.client.client_id, print_);
    }
  }

  const ConsumerPlan& plan_;
  const PrintLine& print_;
  const int64_t wall_clock_lead_ms_ = wall_clock_ms() - steady_clock_ms();
  const Reading start_{.at_ms = steady_clock_ms()};
  Reading latest_ = start_;
  std::optional<int64_t> unassigned_since_ms_ = start_.at_ms;
  Status status_;
  net::EventLoop loop_;
  client::Consumer consumer_;
};

} // namespace

Status measure_consumer(const ConsumerPlan& plan, client::Subscription subscription,
                        const PrintLine& print) {
  return ConsumerRun(plan, std::move(subscription), print).run();
}

} // namespace beck::pipeline::perf
