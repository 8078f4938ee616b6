#include "metadata/cluster_image.h"

#include "protocol/constants.h"
#include "storage/meta_properties.h"

#include <algorithm>

namespace beck::metadata {

bool has(const std::vector<NodeId>& nodes, NodeId node) {
  return std::ranges::find(nodes, node) != nodes.end();
}

bool is_online(Uuid directory, const Broker& broker) {
  constexpr Uuid lost_directory{0, 2};
  if (storage::is_reserved_directory_id(directory)) {
    return directory != lost_directory;
  }
  return broker.log_dirs.empty() || std::ranges::count(broker.log_dirs, directory) > 0;
}

int16_t ClusterImage::feature_level(std::string_view name) const {
  const auto found = feature_levels.find(name);
  return found == feature_levels.end() ? int16_t{0} : found->second;
}

const Topic* ClusterImage::find_topic(Uuid id) const {
  const std::string* name = topic_names.find(id);
  return name != nullptr ? topics.find(*name) : nullptr;
}

std::vector<const Topic*> ClusterImage::all_topics() const {
  std::vector<const Topic*> all;
  topics.for_each([&](const std::string&, const Topic& topic) { all.push_back(&topic); });
  std::ranges::sort(all, {}, &Topic::name);
  return all;
}

const Broker* ClusterImage::find_broker(NodeId id, BrokerEpoch epoch) const {
  const auto found = brokers.find(id);
  return found != brokers.end() && found->second.broker_epoch == epoch ? &found->second : nullptr;
}

bool ClusterImage::has_active_broker_besides(NodeId broker) const {
  return std::ranges::any_of(
      brokers, [&](const auto& entry) { return entry.first != broker && is_active(entry.first); });
}

bool ClusterImage::is_active(NodeId broker) const {
  const auto found = brokers.find(broker);
  return found != brokers.end() && !found->second.fenced && !found->second.in_controlled_shutdown;
}

const Properties& ClusterImage::configs_of(int8_t resource_type, std::string_view name) const {
  static const Properties none;
  const bool is_topic = resource_type == protocol::resource_type::topic;
  if (is_topic || resource_type == protocol::resource_type::group) {
    const Properties* found = (is_topic ? topic_configs : group_configs).find(name);
    return found != nullptr ? *found : none;
  }
  const auto found = broker_configs.find(name);
  return resource_type == protocol::resource_type::broker && found != broker_configs.end()
             ? found->second
             : none;
}

config::BrokerSettings ClusterImage::settings_of(NodeId broker, const Properties& fixed) const {
  return {configs_of(protocol::resource_type::broker, std::to_string(broker.value)),
          configs_of(protocol::resource_type::broker, ""), fixed};
}

std::optional<std::string> collision_key(std::string_view topic) {
  if (topic.find_first_of("._") == std::string_view::npos) {
    return std::nullopt;
  }
  std::string key(topic);
  std::ranges::replace(key, '.', '_');
  return key;
}

} // namespace beck::metadata
