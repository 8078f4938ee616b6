#include "client/admin/topic_settings.h"

#include "base/logging.h"
#include "client/admin/configs.h"

#include <algorithm>

namespace beck::client {
namespace {

constexpr std::string_view inherited_settings[] = {"cleanup.policy",
                                                   "delete.retention.ms",
                                                   "max.message.bytes",
                                                   "message.timestamp.after.max.ms",
                                                   "message.timestamp.before.max.ms",
                                                   "message.timestamp.difference.max.ms",
                                                   "message.timestamp.type",
                                                   "min.compaction.lag.ms",
                                                   "retention.bytes",
                                                   "retention.ms"};

/// An answer has some forty settings for each topic, so this bounds the memory that it takes.
constexpr size_t topics_in_description = 500;

Status add_settings(Admin& admin, const std::set<std::string>& names, SettingsByTopic& settings) {
  const auto configs = describe_topic_configs(admin, names);
  if (configs.code() == ErrorCode::topic_authorization_failed && names.size() > 1) {
    for (const std::string& name : names) {
      BECK_TRY(add_settings(admin, {name}, settings));
    }
    return {};
  }
  if (configs.code() == ErrorCode::topic_authorization_failed) {
    log_warning("the settings of topic '{}' are taken to be Kafka's defaults, since no ACL lets "
                "this user DESCRIBE_CONFIGS",
                *names.begin());
    return {};
  }
  BECK_TRY(configs);
  // A data directory does not record what its broker was started with.
  const bool knows_defaults = admin.cluster().settings().local_cluster == nullptr;
  for (const auto& [name, config] : *configs) {
    for (const ConfigEntry& entry : config) {
      if (entry.value && entry.source == protocol::config_source::dynamic_topic) {
        settings[name].own[entry.name] = *entry.value;
      } else if (entry.value && std::ranges::count(inherited_settings, entry.name) > 0 &&
                 (knows_defaults || entry.source != protocol::config_source::built_in)) {
        settings[name].inherited[entry.name] = *entry.value;
      }
    }
  }
  return {};
}

} // namespace

Properties TopicSettings::all() const {
  Properties both = own;
  both.insert(inherited.begin(), inherited.end());
  return both;
}

Result<SettingsByTopic> describe_settings(Admin& admin, const Topics& topics) {
  SettingsByTopic settings;
  std::set<std::string> names;
  for (const auto& [name, topic] : topics) {
    // While a partition moves it lists its old replicas and its new ones.
    size_t fewest = INT16_MAX;
    for (const PartitionDescription& partition : topic.partitions) {
      fewest = std::min(fewest, partition.replicas.size());
    }
    settings[name].replication_factor = static_cast<int16_t>(fewest);
    names.insert(name);
    if (names.size() == topics_in_description || settings.size() == topics.size()) {
      BECK_TRY(add_settings(admin, std::exchange(names, {}), settings));
    }
  }
  return settings;
}

} // namespace beck::client
