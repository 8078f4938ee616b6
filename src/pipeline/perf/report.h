#pragma once

#include "base/bytes.h"
#include "base/callback.h"

#include <algorithm>
#include <map>

// What the reports of both performance tests share.

namespace beck::pipeline::perf {

/// Takes a line of the report, without its newline, as soon as it is due.
using PrintLine = Callback<void(const std::string&)>;

/// What has gone through in some span of time.
struct Traffic {
  int64_t records = 0;
  int64_t bytes = 0;

  /// Kafka's scripts call these MB.
  double mebibytes() const { return static_cast<double>(bytes) / mebibyte; }
  double records_per_second(int64_t span_ms) const {
    return static_cast<double>(records) / seconds(span_ms);
  }
  double mebibytes_per_second(int64_t span_ms) const { return mebibytes() / seconds(span_ms); }

private:
  /// A span too short for the clock counts as one tick.
  static double seconds(int64_t span_ms) {
    return static_cast<double>(std::max<int64_t>(span_ms, 1)) / 1000;
  }
};

/// By the Java client's "GROUP:NAME".
using Metrics = std::map<std::string, double>;

/// The table of --print-metrics.
void print_metrics(const Metrics& metrics, std::string_view client_id, const PrintLine& print);

} // namespace beck::pipeline::perf
