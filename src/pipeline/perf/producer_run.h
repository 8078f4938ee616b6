#pragma once

#include "client/producer/producer_settings.h"
#include "pipeline/perf/payloads.h"
#include "pipeline/perf/report.h"

namespace beck::pipeline::perf {

struct ProducerPlan {
  client::ProducerSettings settings;
  std::string topic;
  int64_t record_count = 0;
  /// The first records, which a second summary leaves out. Fewer than `record_count`.
  int64_t warmup_count = 0;
  /// Above 0. Without it, records go as fast as the producer takes them.
  std::optional<double> records_per_second;
  /// With a transactional id: the age at which a transaction is committed.
  int64_t transaction_ms = 0;
  int64_t reporting_interval_ms = 0;
  bool prints_metrics = false;
};

/// Sends the records, and reports as kafka-producer-perf-test.sh does. It blocks, and fails at the
/// first record that is not acknowledged.
Status measure_producer(const ProducerPlan& plan, Payloads payloads, const PrintLine& print);

} // namespace beck::pipeline::perf
