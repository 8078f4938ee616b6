#pragma once

#include "pipeline/perf/report.h"

#include <vector>

namespace beck::pipeline::perf {

/// The throughput and the latencies of the records that have been acknowledged since some moment,
/// in the words of kafka-producer-perf-test.sh. Percentiles are of all records, not of a sample.
class SendStatistics {
public:
  explicit SendStatistics(int64_t start_ms) : start_ms_(start_ms) {}

  void add(int64_t latency_ms, int64_t bytes);

  const Traffic& traffic() const { return traffic_; }
  int64_t start_ms() const { return start_ms_; }

  /// For one reporting interval.
  std::string progress_line(int64_t now_ms) const;
  /// `noun` follows the count: "records".
  std::string summary_line(std::string_view noun, int64_t now_ms) const;

private:
  double mean_latency_ms() const;
  /// The latency of the record that has this many thousandths of all before it.
  int64_t latency_at(int64_t thousandths) const;

  int64_t start_ms_;
  Traffic traffic_;
  int64_t total_latency_ms_ = 0;
  /// How many records took each number of milliseconds, up to the longest.
  std::vector<int64_t> counts_ = {0};
};

} // namespace beck::pipeline::perf
