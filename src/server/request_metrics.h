#pragma once

#include "base/error_code.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

namespace beck::server {

/// Counts what a node's connections ask, for its metrics. Any thread may use it.
struct RequestMetrics {
  /// The upper ends of the latency histogram's buckets, but for the last.
  static constexpr int64_t bounds_us[] = {100,    250,     1'000,   2'500,     10'000,
                                          25'000, 100'000, 500'000, 2'500'000, 10'000'000};
  static constexpr size_t max_api_keys = 128;

  struct OfApi {
    std::atomic<int64_t> request_bytes = 0;
    std::atomic<int64_t> response_bytes = 0;
    std::atomic<int64_t> total_us = 0;
    std::array<std::atomic<int64_t>, std::size(bounds_us) + 1> by_latency{};
  };
  struct Measurement {
    int16_t key = -1;
    int64_t request_bytes = 0;
    int64_t start_us = 0;
  };

  static Measurement begin(int16_t key, int64_t request_bytes);
  void finish(const Measurement& measurement, int64_t response_bytes, ErrorCode code);
  std::map<std::pair<int16_t, ErrorCode>, int64_t> errors() const;

  std::array<OfApi, max_api_keys> by_key;
  std::atomic<int64_t> connections = 0;
  std::atomic<int64_t> refused_connections = 0;
  /// Those that the node closed for a cause, and of them those whose login failed.
  std::atomic<int64_t> dropped_connections = 0;
  std::atomic<int64_t> failed_logins = 0;
  std::atomic<int64_t> throttled_requests = 0;

private:
  mutable std::mutex mutex_;
  std::map<std::pair<int16_t, ErrorCode>, int64_t> errors_;
};

} // namespace beck::server
