#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "pipeline/perf/report.h"

// What the command lines of both performance tests share.

namespace beck::cmd::perf {

constexpr Flag print_metrics_flag = {
    .name = "print-metrics",
    .help = "At the end, print the record count and rate under the Java client's metric names."};

inline Result<int64_t> reporting_interval_ms(const Arguments& arguments) {
  constexpr int64_t default_ms = 5000;
  BECK_ASSIGN(const auto given, arguments.number<int64_t>("reporting-interval", 1));
  return given.value_or(default_ms);
}

inline Result<int64_t> record_count(const Arguments& arguments) {
  BECK_ASSIGN(const auto count, arguments.number<int64_t>("num-records", 1));
  if (!count) {
    return usage_error("give the number of records, such as --num-records 1000000");
  }
  return *count;
}

/// A failed write is left to main().
inline pipeline::perf::PrintLine line_printer(Output& output) {
  return [&output](const std::string& line) {
    output.line("{}", line);
    static_cast<void>(output.flush());
  };
}

} // namespace beck::cmd::perf
