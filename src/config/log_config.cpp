#include "config/log_config.h"

#include "base/text.h"

#include <algorithm>
#include <cstdlib>

namespace beck::config {

LogConfig LogConfig::resolve(const BrokerSettings& settings, const Properties& overrides) {
  const auto text = [&](std::string_view name) {
    const Setting* setting = find_topic_setting(name);
    BECK_INVARIANT(setting != nullptr);
    return settings.resolve_for_topic(*setting, overrides).value.value_or("");
  };
  const auto number = [&](std::string_view name) {
    return parse_number<int64_t>(text(name)).value_or(-1);
  };

  LogConfig config;
  config.deletes = text("cleanup.policy").find("delete") != std::string::npos;
  config.compacts = text("cleanup.policy").find("compact") != std::string::npos;
  config.retention_ms = number("retention.ms");
  config.retention_bytes = number("retention.bytes");
  config.delete_retention_ms = number("delete.retention.ms");
  config.min_compaction_lag_ms = number("min.compaction.lag.ms");
  config.max_compaction_lag_ms = number("max.compaction.lag.ms");
  config.min_dirty_ratio = std::strtod(text("min.cleanable.dirty.ratio").c_str(), nullptr);

  record::AppendRules& rules = config.append;
  rules.max_batch_bytes = number("max.message.bytes");
  rules.needs_keys = config.compacts;
  rules.stamps_append_time = text("message.timestamp.type") == "LogAppendTime";
  rules.max_age_ms = number("message.timestamp.before.max.ms");
  rules.max_lead_ms = number("message.timestamp.after.max.ms");
  const std::string codec = text("compression.type");
  rules.compression = record::compression_named(codec == "uncompressed" ? "none" : codec);
  if (const std::string level = "compression." + codec + ".level"; find_topic_setting(level)) {
    rules.compression_level = static_cast<int>(number(level));
  }

  const int64_t test_segment_bytes = number("internal.segment.bytes");
  config.segment_bytes = test_segment_bytes > 0 ? test_segment_bytes : number("segment.bytes");
  // The active segment is never compacted, so it must not outlast the lag.
  config.segment_ms =
      std::min(number("segment.ms"), config.compacts ? config.max_compaction_lag_ms : INT64_MAX);
  config.segment_jitter_ms = number("segment.jitter.ms");
  config.segment_index_bytes = number("segment.index.bytes");
  config.index_interval_bytes = number("index.interval.bytes");
  config.flush_messages = number("flush.messages");
  config.flush_ms = number("flush.ms");
  config.min_insync_replicas = number("min.insync.replicas");
  config.throttled_as_leader = text("leader.replication.throttled.replicas");
  config.throttled_as_follower = text("follower.replication.throttled.replicas");
  return config;
}

bool is_throttled(std::string_view list, int32_t partition, NodeId broker) {
  return !list.empty() && std::ranges::any_of(split_list(list), [&](const std::string& item) {
    return item == "*" || item == fmt::format("{}:{}", partition, broker);
  });
}

} // namespace beck::config
