#pragma once

#include "config/broker_settings.h"

namespace beck::config {

/// The fourth part of the table of settings, sorted by name.
std::span<const Setting> group_settings();
const Setting* find_group_setting(std::string_view name);

/// Checks all of a group's overrides together, within the broker's limits. Fails with
/// INVALID_CONFIG.
Status check_group_overrides(const BrokerSettings& settings, const Properties& overrides);
/// Checks that the broker's own settings for groups lie within their limits.
Status check_group_defaults(const BrokerSettings& settings);

/// The settings of a consumer, share or streams group, parsed.
struct GroupConfig {
  struct MemberLimits {
    int64_t session_timeout_ms = 0;
    int64_t heartbeat_interval_ms = 0;
    int64_t assignment_interval_ms = 0;
    int64_t max_members = 0;
  };

  MemberLimits consumer;
  /// The first is the default.
  std::vector<std::string> assignors;
  bool allows_upgrade = false;
  bool allows_downgrade = false;

  MemberLimits share;
  int64_t lock_duration_ms = 0;
  int64_t delivery_count_limit = 0;
  int64_t max_record_locks = 0;
  int64_t max_share_sessions = 0;
  bool allows_renewal = false;
  bool reads_committed = false;
  /// Where a share group starts: this long ago or, without that, at one end.
  std::optional<int64_t> start_age_ms;
  bool starts_at_earliest = false;

  MemberLimits streams;
  int64_t initial_rebalance_delay_ms = 0;
  int64_t standby_replicas = 0;

  /// An override from before the broker's limits changed is brought within them.
  static GroupConfig resolve(const BrokerSettings& settings, const Properties& overrides);
};

} // namespace beck::config
