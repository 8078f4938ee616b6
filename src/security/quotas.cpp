#include "security/quotas.h"

#include <algorithm>
#include <cmath>

namespace beck::security {
namespace {

enum class Part : uint8_t { named, by_default, absent };

std::optional<double> rate_in(const QuotaTable& table, const QuotaEntity& entity,
                              std::string_view key) {
  const auto values = table.find(entity);
  if (values == table.end()) {
    return std::nullopt;
  }
  const auto value = values->second.find(key);
  return value != values->second.end() ? std::optional(value->second) : std::nullopt;
}

double cost_ms(const Quota& quota, double amount) {
  constexpr double ms_per_second = 1000;
  return amount > 0 ? amount * ms_per_second / quota.rate : 0;
}

} // namespace

std::optional<Quota> find_quota(const QuotaTable& table, std::string_view key,
                                std::string_view user, std::string_view client_id) {
  constexpr Part parts[] = {Part::named, Part::by_default, Part::absent};
  const auto add = [](QuotaEntity& entity, const char* type, Part part, std::string_view name) {
    if (part != Part::absent) {
      entity[type] = part == Part::named ? std::optional<std::string>(name) : std::nullopt;
    }
  };
  for (const Part of_user : parts) {
    for (const Part of_client : parts) {
      QuotaEntity entity;
      add(entity, quota_entity::user, of_user, user);
      add(entity, quota_entity::client_id, of_client, client_id);
      if (const auto rate = rate_in(table, entity, key)) {
        // A default is for each, and not for all together.
        const std::string_view owner = of_user == Part::absent ? "" : user;
        return Quota{*rate, fmt::format("{} {} {}{}", key, owner.size(), owner,
                                        of_client == Part::absent ? "" : client_id)};
      }
    }
  }
  return std::nullopt;
}

std::optional<Quota> find_connection_quota(const QuotaTable& table, const std::string& address) {
  for (const auto& name : {std::optional(address), std::optional<std::string>()}) {
    if (const auto rate = rate_in(table, {{quota_entity::address, name}}, quota_key::connections)) {
      return Quota{*rate, address};
    }
  }
  return std::nullopt;
}

int64_t burst_ms_in(const config::BrokerSettings& settings, config::NumberKey window_count,
                    config::NumberKey window_seconds) {
  const int64_t windows = settings.get(window_count);
  const int64_t seconds = settings.get(window_seconds);
  return 1000 * std::min<int64_t>(std::max<int64_t>(windows - 1, 1) * seconds, INT32_MAX);
}

double& QuotaMeters::paid_until_ms(const Quota& quota, int64_t now_ms) {
  const auto now = static_cast<double>(now_ms);
  if (buckets_.size() >= size_to_prune_at_) {
    constexpr size_t few = 64;
    std::erase_if(buckets_, [&](const auto& entry) { return entry.second.first <= now; });
    size_to_prune_at_ = 2 * buckets_.size() + few;
  }
  auto& [until_ms, rate] = buckets_[quota.bucket];
  until_ms = std::exchange(rate, quota.rate) == quota.rate ? std::max(until_ms, now) : now;
  return until_ms;
}

int32_t QuotaMeters::charge(const Quota& quota, double amount, int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  const double until_ms = paid_until_ms(quota, now_ms) += cost_ms(quota, amount);
  return static_cast<int32_t>(std::clamp<double>(
      std::round(until_ms - static_cast<double>(now_ms + burst_ms_)), 0, INT32_MAX));
}

bool QuotaMeters::admit(const Quota& quota, double amount, int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  double& until_ms = paid_until_ms(quota, now_ms);
  const double then_ms = until_ms + cost_ms(quota, amount);
  const bool is_within = then_ms <= static_cast<double>(now_ms + burst_ms_);
  until_ms = is_within ? then_ms : until_ms;
  return is_within;
}

} // namespace beck::security
