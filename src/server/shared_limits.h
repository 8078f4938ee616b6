#pragma once

#include "net/memory_budget.h"
#include "security/access.h"
#include "security/quotas.h"
#include "server/request_metrics.h"

namespace beck::server {

/// What all of a node's connections are held to, on any thread.
struct SharedLimits {
  static constexpr int64_t default_request_bytes = 160 * mebibyte;
  static constexpr int64_t reply_bytes = 64 * mebibyte;

  explicit SharedLimits(const config::BrokerSettings& settings)
      : authorizer(settings), meters(security::burst_ms_in(settings, config::key::quota_window_num,
                                                           config::key::quota_window_size_seconds)),
        budgets{net::MemoryBudget(settings.get(config::key::queued_max_request_bytes) > 0
                                      ? settings.get(config::key::queued_max_request_bytes)
                                      : default_request_bytes),
                net::MemoryBudget(reply_bytes)} {}

  const security::Authorizer authorizer;
  security::QuotaMeters meters;
  net::Budgets budgets;
  /// Null unless the node has metrics.
  std::unique_ptr<RequestMetrics> request_metrics;
};

} // namespace beck::server
