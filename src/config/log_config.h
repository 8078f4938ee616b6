#pragma once

#include "config/broker_settings.h"
#include "record/validation.h"

namespace beck::config {

/// A topic's settings, parsed, as its logs use them.
struct LogConfig {
  record::AppendRules append;
  int64_t segment_bytes = 0;
  int64_t segment_ms = 0;
  int64_t segment_jitter_ms = 0;
  int64_t segment_index_bytes = 0;
  int64_t index_interval_bytes = 0;
  int64_t flush_messages = 0;
  int64_t flush_ms = 0;
  int64_t min_insync_replicas = 0;

  static LogConfig resolve(const BrokerSettings& settings, const Properties& overrides);
};

} // namespace beck::config
