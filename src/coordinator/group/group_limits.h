#pragma once

#include "config/broker_settings.h"

namespace beck::coordinator {

/// The broker's settings for groups.
struct GroupLimits {
  int64_t min_session_timeout_ms = 0;
  int64_t max_session_timeout_ms = 0;
  int64_t initial_rebalance_delay_ms = 0;
  int64_t max_members = 0;
  int64_t max_offset_metadata_bytes = 0;
  int64_t offsets_retention_ms = 0;
  int64_t offsets_check_interval_ms = 0;

  static GroupLimits from(const config::BrokerSettings& settings) {
    return {settings.get(config::key::group_min_session_timeout_ms),
            settings.get(config::key::group_max_session_timeout_ms),
            settings.get(config::key::group_initial_rebalance_delay_ms),
            settings.get(config::key::group_max_size),
            settings.get(config::key::offset_metadata_max_bytes),
            settings.get(config::key::offsets_retention_minutes) * 60'000,
            settings.get(config::key::offsets_retention_check_interval_ms)};
  }
};

} // namespace beck::coordinator
