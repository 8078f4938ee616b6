#include "pipeline/copy/topic_limits.h"

#include "base/readable.h"
#include "base/text.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

constexpr int64_t default_tombstone_retention_ms = int64_t{24} * 60 * 60 * 1000;
constexpr int64_t default_retention_ms = 7 * default_tombstone_retention_ms;
constexpr int64_t default_max_message_bytes = 1'048'588;

/// A negative number is no limit.
int64_t limit_in(const Properties& settings, std::string_view name, int64_t otherwise) {
  const int64_t number = parse_number<int64_t>(trimmed_value(settings, name)).value_or(otherwise);
  return number < 0 ? TopicLimits::none : number;
}

bool is_known(const std::string& setting, const client::TopicDefaults& defaults) {
  return defaults.settings.empty() || defaults.settings.contains(setting);
}

/// Empty if the setting can be carried over.
std::string_view why_left_out(const std::string& name, const std::string& value,
                              const client::TopicDefaults& defaults) {
  if (name == "message.timestamp.type" && value == "LogAppendTime") {
    return "would replace the records' timestamps";
  }
  if ((name == "message.timestamp.before.max.ms" ||
       name == "message.timestamp.difference.max.ms") &&
      value != fmt::to_string(TopicLimits::none)) {
    return "would refuse old records";
  }
  if (name.ends_with(".replication.throttled.replicas")) {
    return "names the source's brokers";
  }
  if (name == "message.format.version") {
    return "is the source brokers' own affair";
  }
  if (name == "remote.storage.enable" && value == "true") {
    return "needs tiered storage";
  }
  return is_known(name, defaults) ? "" : "the destination does not know";
}

} // namespace

TopicLimits TopicLimits::of(const Properties& settings) {
  const auto policy = split_list(
      settings.contains("cleanup.policy") ? trimmed_value(settings, "cleanup.policy") : "delete");
  const bool deletes = std::ranges::count(policy, "delete") > 0;
  const int64_t difference_ms = limit_in(settings, "message.timestamp.difference.max.ms", none);
  return {.retention_ms = deletes ? limit_in(settings, "retention.ms", default_retention_ms) : none,
          .retention_bytes = deletes ? limit_in(settings, "retention.bytes", none) : none,
          .compacts = std::ranges::count(policy, "compact") > 0,
          .tombstone_retention_ms =
              limit_in(settings, "delete.retention.ms", default_tombstone_retention_ms),
          .max_message_bytes = limit_in(settings, "max.message.bytes", default_max_message_bytes),
          .max_age_ms =
              std::min(limit_in(settings, "message.timestamp.before.max.ms", none), difference_ms),
          .max_lead_ms =
              std::min(limit_in(settings, "message.timestamp.after.max.ms", none), difference_ms),
          .replaces_timestamps =
              trimmed_value(settings, "message.timestamp.type") == "LogAppendTime"};
}

std::optional<std::string> TopicLimits::missed_tombstones(std::string_view topic,
                                                          int64_t pause_ms) const {
  // The time counts from a tombstone's first cleaning, so a daily run that is a little late is
  // safe.
  if (!compacts || pause_ms - pause_ms / 100 <= tombstone_retention_ms) {
    return std::nullopt;
  }
  return fmt::format("topic '{}' keeps tombstones for {}, and the last run was longer ago, so keys "
                     "that were deleted since may stay; run more often, or raise its "
                     "delete.retention.ms",
                     topic, readable_duration(tombstone_retention_ms));
}

PlannedTopic plan_topic(std::string name, int32_t partitions, const client::TopicSettings& source,
                        const client::TopicDefaults& defaults, size_t broker_count,
                        const Properties& changes) {
  const auto replicas = static_cast<int16_t>(std::min<size_t>(
      std::max(source.replication_factor, defaults.replication_factor), broker_count));
  PlannedTopic planned{{std::move(name), partitions, replicas, {}, changes}};
  Properties& settings = planned.topic.configs;
  for (const auto& [setting, value] : source.all()) {
    const bool is_own = source.own.contains(setting);
    const std::string_view why = why_left_out(setting, value, defaults);
    if (changes.contains(setting) || (!is_own && !is_known(setting, defaults))) {
      continue;
    }
    if (!why.empty()) {
      planned.left_out.push_back(fmt::format("{}={}, which {}", setting, value, why));
    } else if (is_own || trimmed_value(defaults.settings, setting) != value) {
      settings[setting] = value;
    }
  }
  // A broker that tells no defaults is older than these two settings.
  if (defaults.settings.empty()) {
    for (const char* setting :
         {"message.timestamp.after.max.ms", "message.timestamp.before.max.ms"}) {
      if (!changes.contains(setting)) {
        settings.erase(setting);
      }
    }
  }
  if (TopicLimits::of(defaults.settings).replaces_timestamps) {
    settings.emplace("message.timestamp.type", "CreateTime");
  }
  if (const int64_t wanted = limit_in(settings, "min.insync.replicas", 1);
      wanted > replicas && !changes.contains("min.insync.replicas")) {
    settings.erase("min.insync.replicas");
    planned.left_out.push_back(
        fmt::format("min.insync.replicas={}, which is more than its replicas", wanted));
  }
  return planned;
}

} // namespace beck::pipeline
