#pragma once

#include "config/broker_settings.h"
#include "security/policies.h"

#include <mutex>

namespace beck::security {

namespace quota_entity {
constexpr const char* user = "user";
constexpr const char* client_id = "client-id";
constexpr const char* address = "ip";
} // namespace quota_entity

namespace quota_key {
constexpr std::string_view produced_bytes = "producer_byte_rate";
constexpr std::string_view fetched_bytes = "consumer_byte_rate";
/// Of one thread's time.
constexpr std::string_view request_percentage = "request_percentage";
constexpr std::string_view mutations = "controller_mutation_rate";
constexpr std::string_view connections = "connection_creation_rate";
} // namespace quota_key

/// So much a second, for all who share its `bucket`.
struct Quota {
  double rate = 0;
  std::string bucket;
};

/// The most specific one that applies, in Kafka's order.
std::optional<Quota> find_quota(const QuotaTable& table, std::string_view key,
                                std::string_view user, std::string_view client_id);
std::optional<Quota> find_connection_quota(const QuotaTable& table, const std::string& address);

/// For how long a client may exceed its rate, given the two settings of a kind of quota.
int64_t burst_ms_in(const config::BrokerSettings& settings, config::NumberKey window_count,
                    config::NumberKey window_seconds);

/// What has been used of quotas. Any thread may call it, with steady times.
class QuotaMeters {
public:
  /// What a quota gives in `burst_ms` may be used at once.
  explicit QuotaMeters(int64_t burst_ms) : burst_ms_(burst_ms) {}

  /// Returns how long it will take until the quota has made up for all that was used.
  int32_t charge(const Quota& quota, double amount, int64_t now_ms);
  /// Charges only if that is within the quota.
  bool admit(const Quota& quota, double amount, int64_t now_ms);

private:
  /// When all that was used will have been made up for.
  double& paid_until_ms(const Quota& quota, int64_t now_ms);

  const int64_t burst_ms_;
  std::mutex mutex_;
  /// With the rate, which a debt is not carried beyond.
  std::map<std::string, std::pair<double, double>> buckets_;
  size_t size_to_prune_at_ = 0;
};

} // namespace beck::security
