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
    return {settings.number("group.min.session.timeout.ms"),
            settings.number("group.max.session.timeout.ms"),
            settings.number("group.initial.rebalance.delay.ms"),
            settings.number("group.max.size"),
            settings.number("offset.metadata.max.bytes"),
            settings.number("offsets.retention.minutes") * 60'000,
            settings.number("offsets.retention.check.interval.ms")};
  }
};

} // namespace beck::coordinator
