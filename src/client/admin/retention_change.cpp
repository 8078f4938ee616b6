#include "client/admin/retention_change.h"

#include "base/readable.h"
#include "base/text.h"
#include "client/admin/retention_estimate.h"

namespace beck::client {
namespace {

namespace source = protocol::config_source;
using config::BrokerSettings;
using config::LogConfig;

constexpr std::string_view retention_settings[] = {"cleanup.policy", "retention.ms",
                                                   "retention.bytes", "delete.retention.ms",
                                                   "min.compaction.lag.ms"};

bool bears_on_retention(const std::string& key) {
  return std::ranges::any_of(retention_settings, [&](std::string_view name) {
    return key == name || key == config::find_topic_setting(name)->inherits;
  });
}

/// A negative limit is none.
bool is_lower(int64_t limit, int64_t old_limit) {
  return limit >= 0 && (old_limit < 0 || limit < old_limit);
}

std::string policy_of(const LogConfig& config) {
  if (config.compacts) {
    return config.deletes ? "compact,delete" : "compact";
  }
  return config.deletes ? "delete" : "none";
}

Properties changed(Properties settings, const ConfigChanges& changes) {
  std::erase_if(settings, [&](const auto& each) { return changes.remove.contains(each.first); });
  for (const auto& [name, value] : changes.set) {
    settings[name] = value;
  }
  return settings;
}

/// Those of its own or, with `inherited`, every one that is in force.
Properties settings_of_topic(const Config& config, bool inherited) {
  Properties settings;
  for (const ConfigEntry& entry : config) {
    if (entry.value && (inherited || entry.source == source::dynamic_topic)) {
      settings[entry.name] = *entry.value;
    }
  }
  return settings;
}

/// The synonyms show the values that a dynamic setting hides, and that its removal brings back.
Result<BrokerSettings> settings_of_broker(Admin& admin, NodeId broker) {
  BECK_ASSIGN(const Config config, describe_config(admin, {protocol::resource_type::broker,
                                                           std::to_string(broker.value)}));
  BrokerSettings settings;
  for (const ConfigEntry& entry : config) {
    for (const ConfigValue& origin : entry.synonyms) {
      if (origin.value && origin.source == source::dynamic_broker) {
        settings.own.emplace(origin.name, *origin.value);
      } else if (origin.value && origin.source == source::dynamic_default_broker) {
        settings.cluster_wide.emplace(origin.name, *origin.value);
      } else if (origin.value) {
        settings.fixed.emplace(origin.name, *origin.value);
      }
    }
  }
  return settings;
}

/// The live brokers that the change reaches.
Result<std::map<NodeId, BrokerSettings>> settings_of_brokers(Admin& admin,
                                                             const ConfigResource& resource) {
  const bool is_for_one =
      resource.type == protocol::resource_type::broker && !resource.name.empty();
  std::map<NodeId, BrokerSettings> brokers;
  for (const auto& [broker, address] : std::map(admin.nodes())) {
    if (!is_for_one || parse_number<int32_t>(resource.name) == broker.value) {
      BECK_ASSIGN(brokers[broker], settings_of_broker(admin, broker));
    }
  }
  return brokers;
}

RetentionReduction reduction_on(const BrokerSettings& broker, const Properties& overrides,
                                const ConfigResource& resource, const ConfigChanges& changes) {
  const LogConfig before = LogConfig::resolve(broker, overrides);
  if (resource.type == protocol::resource_type::topic) {
    return RetentionReduction::between(before,
                                       LogConfig::resolve(broker, changed(overrides, changes)));
  }
  BrokerSettings after = broker;
  Properties& layer = resource.name.empty() ? after.cluster_wide : after.own;
  layer = changed(layer, changes);
  return RetentionReduction::between(before, LogConfig::resolve(after, overrides));
}

bool has_replica_on(const TopicDescription& topic, NodeId broker) {
  return std::ranges::any_of(topic.partitions, [&](const PartitionDescription& partition) {
    return std::ranges::count(partition.replicas, broker) > 0;
  });
}

} // namespace

RetentionReduction RetentionReduction::between(const LogConfig& before, const LogConfig& after) {
  RetentionReduction found;
  const auto note_if_lower = [&](std::string_view name, int64_t LogConfig::* limit) {
    const auto text = [&](int64_t value) -> std::string {
      if (value < 0) {
        return "no limit";
      }
      return name.ends_with(".ms") ? readable_duration(value) : readable_size(value);
    };
    const bool is_lowered = is_lower(after.*limit, before.*limit);
    if (is_lowered) {
      found.changes.push_back(
          fmt::format("{} from {} to {}", name, text(before.*limit), text(after.*limit)));
    }
    return is_lowered;
  };
  const auto new_limit = [&](std::string_view name, int64_t LogConfig::* limit) {
    const bool is_new =
        after.deletes && after.*limit >= 0 && (note_if_lower(name, limit) || !before.deletes);
    return is_new ? std::optional(after.*limit) : std::nullopt;
  };
  found.retention_ms = new_limit("retention.ms", &LogConfig::retention_ms);
  found.retention_bytes = new_limit("retention.bytes", &LogConfig::retention_bytes);
  if (after.compacts) {
    const bool drops_tombstones =
        note_if_lower("delete.retention.ms", &LogConfig::delete_retention_ms);
    const bool starts_sooner =
        note_if_lower("min.compaction.lag.ms", &LogConfig::min_compaction_lag_ms);
    found.compacts_more = !before.compacts || drops_tombstones || starts_sooner;
  }
  if ((!before.deletes && (found.retention_ms || found.retention_bytes)) ||
      (!before.compacts && after.compacts)) {
    found.changes.push_back(
        fmt::format("cleanup.policy from {} to {}", policy_of(before), policy_of(after)));
  }
  return found;
}

Result<std::map<std::string, RetentionLoss>>
find_retention_losses(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes) {
  std::map<std::string, RetentionLoss> losses;
  const bool is_topic = resource.type == protocol::resource_type::topic;
  const bool removes = std::ranges::any_of(changes.remove, bears_on_retention);
  const bool sets =
      std::ranges::any_of(changes.set, bears_on_retention, &Properties::value_type::first);
  if ((!is_topic && resource.type != protocol::resource_type::broker) || (!removes && !sets)) {
    return losses;
  }
  if (admin.endpoint() != Admin::Endpoint::brokers) {
    return failure("only a broker can count them, and not a controller");
  }
  BECK_ASSIGN(const Topics topics,
              list_topics(admin, is_topic ? std::optional(std::set{resource.name}) : std::nullopt));
  BECK_ASSIGN(const auto configs, describe_topic_configs(admin, topics_of(partitions_of(topics))));
  // To set a topic's own values, a user needs no right to see the brokers' settings.
  const bool needs_brokers = !is_topic || removes;
  std::map<NodeId, BrokerSettings> brokers = {{NodeId(), {}}};
  if (needs_brokers) {
    BECK_ASSIGN(brokers, settings_of_brokers(admin, resource));
  }
  for (const auto& [name, config] : configs) {
    const Properties overrides = settings_of_topic(config, !needs_brokers);
    for (const auto& [broker, settings] : brokers) {
      if (needs_brokers && !has_replica_on(topics.at(name), broker)) {
        continue;
      }
      if (RetentionReduction found = reduction_on(settings, overrides, resource, changes);
          !found.changes.empty()) {
        losses[name] = {found, estimate_removal(admin, topics.at(name), found)};
        break;
      }
    }
  }
  return losses;
}

} // namespace beck::client
