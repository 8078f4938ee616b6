#pragma once

#include "net/memory_budget.h"
#include "security/access.h"
#include "security/quotas.h"
#include "server/request_metrics.h"

namespace beck::broker {

/// What all of a node's connections are held to, on any thread.
struct SharedLimits {
  static constexpr int64_t default_request_bytes = 160 * mebibyte;
  static constexpr int64_t reply_bytes = 64 * mebibyte;

  explicit SharedLimits(const config::BrokerSettings& settings)
      : authorizer(settings), meters(security::burst_ms_in(settings, "quota")),
        budgets{net::MemoryBudget(settings.number("queued.max.request.bytes") > 0
                                      ? settings.number("queued.max.request.bytes")
                                      : default_request_bytes),
                net::MemoryBudget(reply_bytes)} {}

  const security::Authorizer authorizer;
  security::QuotaMeters meters;
  net::Budgets budgets;
  /// Null unless the node has metrics.
  std::unique_ptr<RequestMetrics> request_metrics;
};

} // namespace beck::broker
