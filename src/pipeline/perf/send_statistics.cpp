#include "pipeline/perf/send_statistics.h"

#include <fmt/format.h>

namespace beck::pipeline::perf {

void SendStatistics::add(int64_t latency_ms, int64_t bytes) {
  ++traffic_.records;
  traffic_.bytes += bytes;
  total_latency_ms_ += latency_ms;
  if (latency_ms >= std::ssize(counts_)) {
    counts_.resize(latency_ms + 1);
  }
  ++counts_[latency_ms];
}

std::string SendStatistics::progress_line(int64_t now_ms) const {
  return fmt::format("{} records sent, {:.1f} records/sec ({:.2f} MB/sec), {:.1f} ms avg latency, "
                     "{}.0 ms max latency.",
                     traffic_.records, traffic_.records_per_second(now_ms - start_ms_),
                     traffic_.mebibytes_per_second(now_ms - start_ms_), mean_latency_ms(),
                     counts_.size() - 1);
}

std::string SendStatistics::summary_line(std::string_view noun, int64_t now_ms) const {
  return fmt::format("{} {} sent, {:f} records/sec ({:.2f} MB/sec), {:.2f} ms avg latency, {}.00 "
                     "ms max latency, {} ms 50th, {} ms 95th, {} ms 99th, {} ms 99.9th.",
                     traffic_.records, noun, traffic_.records_per_second(now_ms - start_ms_),
                     traffic_.mebibytes_per_second(now_ms - start_ms_), mean_latency_ms(),
                     counts_.size() - 1, latency_at(500), latency_at(950), latency_at(990),
                     latency_at(999));
}

double SendStatistics::mean_latency_ms() const {
  return static_cast<double>(total_latency_ms_) /
         static_cast<double>(std::max<int64_t>(traffic_.records, 1));
}

int64_t SendStatistics::latency_at(int64_t thousandths) const {
  int64_t before = traffic_.records * thousandths / 1000;
  int64_t latency_ms = 0;
  while (latency_ms + 1 < std::ssize(counts_) && before >= counts_[latency_ms]) {
    before -= counts_[latency_ms++];
  }
  return latency_ms;
}

} // namespace beck::pipeline::perf
