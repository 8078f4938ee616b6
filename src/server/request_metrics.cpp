#include "server/request_metrics.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace beck::server {
namespace {

int64_t now_us() {
  using namespace std::chrono;
  return duration_cast<microseconds>(steady_clock::now().time_since_epoch()).count();
}

} // namespace

RequestMetrics::Measurement RequestMetrics::begin(int16_t key, int64_t request_bytes) {
  return {key, request_bytes, now_us()};
}

void RequestMetrics::finish(const Measurement& measurement, int64_t response_bytes,
                            ErrorCode code) {
  if (measurement.key < 0 || std::cmp_greater_equal(measurement.key, max_api_keys)) {
    return;
  }
  const int64_t taken_us = now_us() - measurement.start_us;
  OfApi& counts = by_key[measurement.key];
  counts.request_bytes += measurement.request_bytes;
  counts.response_bytes += response_bytes;
  counts.total_us += taken_us;
  ++counts.by_latency[std::ranges::lower_bound(bounds_us, taken_us) - bounds_us];
  if (code != ErrorCode::none) {
    const std::lock_guard lock(mutex_);
    ++errors_[{measurement.key, code}];
  }
}

std::map<std::pair<int16_t, ErrorCode>, int64_t> RequestMetrics::errors() const {
  const std::lock_guard lock(mutex_);
  return errors_;
}

} // namespace beck::server
