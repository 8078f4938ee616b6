#include "pipeline/perf/date_format.h"
#include "pipeline/perf/send_statistics.h"

#include <doctest/doctest.h>

namespace beck::pipeline::perf {
namespace {

TEST_CASE("a summary has the percentiles that Kafka's script picks from sorted latencies") {
  SendStatistics statistics(1000);
  for (int64_t latency_ms = 999; latency_ms >= 0; --latency_ms) {
    statistics.add(latency_ms, 4 * kibibyte);
  }
  CHECK(statistics.summary_line("records", 3000) ==
        "1000 records sent, 500.000000 records/sec (1.95 MB/sec), 499.50 ms avg latency, 999.00 ms "
        "max latency, 500 ms 50th, 950 ms 95th, 990 ms 99th, 999 ms 99.9th.");
}

TEST_CASE("a span too short for the clock has a finite rate") {
  SendStatistics statistics(5);
  statistics.add(0, 0);
  CHECK(statistics.progress_line(5) == "1 records sent, 1000.0 records/sec (0.00 MB/sec), 0.0 ms "
                                       "avg latency, 0.0 ms max latency.");
}

TEST_CASE("a date pattern is read as SimpleDateFormat reads it") {
  // 2027-03-15T12:00:07.042Z, whose month and second are the same in every zone.
  constexpr int64_t moment_ms = 1'805'112'007'042;
  CHECK(*format_date("yyyy yy M MM MMM MMMM s ss:SSS S", moment_ms) ==
        "2027 27 3 03 Mar March 7 07:042 42");
  CHECK(*format_date("'o''clock' ''yy", moment_ms) == "o'clock '27");
  CHECK(!format_date("'open", moment_ms));
  CHECK(!format_date("ww", moment_ms));
}

} // namespace
} // namespace beck::pipeline::perf
