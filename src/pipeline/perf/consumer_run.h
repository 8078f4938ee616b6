#pragma once

#include "client/consumer/consumer_settings.h"
#include "client/consumer/subscription.h"
#include "pipeline/perf/report.h"

namespace beck::pipeline::perf {

struct ConsumerPlan {
  /// With a group id.
  client::ConsumerSettings settings;
  int64_t record_count = 0;
  /// The test ends early after this long without a record.
  int64_t timeout_ms = 0;
  /// With it, a line for each interval takes the place of the summary.
  std::optional<int64_t> reporting_interval_ms;
  /// One that format_date() takes.
  std::string date_format;
  bool prints_header = true;
  bool prints_metrics = false;
};

/// Reads and commits the records, and reports as kafka-consumer-perf-test.sh does. It blocks. Too
/// few records are no failure, unless some could not be read.
Status measure_consumer(const ConsumerPlan& plan, client::Subscription subscription,
                        const PrintLine& print);

} // namespace beck::pipeline::perf
