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

bool removes_retention(const ChangesByResource::value_type& change) {
  return std::ranges::any_of(change.second.remove, bears_on_retention);
}

bool keeps_retention(const ChangesByResource::value_type& change) {
  const auto& [resource, changes] = change;
  return (resource.type != protocol::resource_type::topic &&
          resource.type != protocol::resource_type::broker) ||
         (!removes_retention(change) &&
          std::ranges::none_of(changes.set, bears_on_retention, &Properties::value_type::first));
}

Properties changed(Properties settings, const ConfigResource& resource,
                   const ChangesByResource& all) {
  if (!all.contains(resource)) {
    return settings;
  }
  const ConfigChanges& changes = all.at(resource);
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

ConfigResource resource_of(NodeId broker) {
  return {protocol::resource_type::broker, std::to_string(broker.value)};
}

/// The synonyms show the values that a dynamic setting hides, and that its removal brings back.
Result<BrokerSettings> settings_of_broker(Admin& admin, NodeId broker) {
  BECK_ASSIGN(const Config config, describe_config(admin, resource_of(broker)));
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

/// The live brokers that the changes reach.
Result<std::map<NodeId, BrokerSettings>> settings_of_brokers(Admin& admin,
                                                             const ChangesByResource& changes) {
  const bool reaches_all = std::ranges::any_of(changes, [](const auto& each) {
    return each.first.type != protocol::resource_type::broker || each.first.name.empty();
  });
  std::map<NodeId, BrokerSettings> brokers;
  for (const auto& [broker, address] : std::map(admin.nodes())) {
    if (reaches_all || changes.contains(resource_of(broker))) {
      BECK_ASSIGN(brokers[broker], settings_of_broker(admin, broker));
    }
  }
  return brokers;
}

BrokerSettings changed(BrokerSettings settings, NodeId broker, const ChangesByResource& changes) {
  settings.cluster_wide =
      changed(settings.cluster_wide, {protocol::resource_type::broker, ""}, changes);
  settings.own = changed(settings.own, resource_of(broker), changes);
  return settings;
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

Result<RetentionLosses> find_retention_losses(Admin& admin, ChangesByResource changes) {
  RetentionLosses losses;
  std::erase_if(changes, keeps_retention);
  if (changes.empty()) {
    return losses;
  }
  if (admin.endpoint() != Admin::Endpoint::brokers) {
    return failure("only a broker can count them, and not a controller");
  }
  std::set<std::string> named;
  for (const auto& [resource, change] : changes) {
    if (resource.type == protocol::resource_type::topic) {
      named.insert(resource.name);
    }
  }
  const bool is_only_topics = named.size() == changes.size();
  BECK_ASSIGN(const Topics topics,
              list_topics(admin, is_only_topics ? std::optional(named) : std::nullopt));
  BECK_ASSIGN(const auto configs, describe_topic_configs(admin, topics_of(partitions_of(topics))));
  // To set a topic's own values, a user needs no right to see the brokers' settings.
  const bool needs_brokers = !is_only_topics || std::ranges::any_of(changes, removes_retention);
  std::map<NodeId, BrokerSettings> brokers = {{NodeId(), {}}};
  if (needs_brokers) {
    BECK_ASSIGN(brokers, settings_of_brokers(admin, changes));
  }
  for (const auto& [broker, settings] : brokers) {
    const BrokerSettings new_settings = changed(settings, broker, changes);
    for (const auto& [name, config] : configs) {
      if (losses.contains(name) || (needs_brokers && !has_replica_on(topics.at(name), broker))) {
        continue;
      }
      const Properties overrides = settings_of_topic(config, !needs_brokers);
      const Properties new_overrides =
          changed(overrides, {protocol::resource_type::topic, name}, changes);
      RetentionReduction found = RetentionReduction::between(
          LogConfig::resolve(settings, overrides), LogConfig::resolve(new_settings, new_overrides));
      if (!found.changes.empty()) {
        losses[name].reduction = std::move(found);
      }
    }
  }
  estimate_removal(admin, topics, losses);
  return losses;
}

} // namespace beck::client
