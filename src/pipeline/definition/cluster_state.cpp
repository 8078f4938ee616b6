#include "pipeline/definition/cluster_state.h"

#include <fmt/format.h>

namespace beck::pipeline::definition {
namespace {

/// A replica that is being added is not in sync, so most clusters need not be asked. A user who may
/// not ask gets none.
std::map<TopicPartition, client::Reassignment> reassignments_among(client::Admin& admin,
                                                                   const client::Topics& topics) {
  const auto is_short = [](const client::PartitionDescription& partition) {
    return partition.in_sync_replicas.size() < partition.replicas.size();
  };
  if (std::ranges::any_of(topics, [&](const auto& each) {
        return std::ranges::any_of(each.second.partitions, is_short);
      })) {
    if (auto moving = client::list_reassignments_promptly(admin)) {
      return *std::move(moving);
    }
  }
  return {};
}

} // namespace

Settings own_settings(const client::ConfigResource& resource, const client::Config& config) {
  Settings settings;
  for (const client::ConfigEntry& entry : config) {
    if (is_set_on(resource, entry) && entry.value && !entry.is_sensitive) {
      settings[entry.name].value = *entry.value;
    }
  }
  return settings;
}

Settings settings_of(const client::Quotas& quotas) {
  Settings settings;
  for (const auto& [name, rate] : quotas) {
    settings[name].value = fmt::to_string(rate);
  }
  return settings;
}

Result<std::map<std::string, TopicDefinition>> define_topics(client::Admin& admin,
                                                             const client::Topics& topics) {
  std::map<std::string, TopicDefinition> defined;
  std::set<std::string> names;
  for (const auto& [name, topic] : topics) {
    names.insert(name);
  }
  BECK_ASSIGN(const auto configs, client::describe_topic_configs(admin, names));
  const auto moving = reassignments_among(admin, topics);
  for (const auto& [name, config] : configs) {
    const auto& partitions = topics.at(name).partitions;
    size_t replicas = INT16_MAX;
    for (const client::PartitionDescription& partition : partitions) {
      const auto move = moving.find({name, partition.index});
      replicas = std::min(replicas, move == moving.end() ? partition.replicas.size()
                                                         : move->second.replicas.size() -
                                                               move->second.removing.size());
    }
    defined[name] = {.partitions = static_cast<int32_t>(partitions.size()),
                     .replication_factor = static_cast<int16_t>(replicas),
                     .config = own_settings({protocol::resource_type::topic, name}, config)};
  }
  return defined;
}

} // namespace beck::pipeline::definition
