#pragma once

#include "config/group_config.h"
#include "metadata/cluster_image.h"

#include <set>

namespace beck::coordinator {

/// A partition, by its topic's id.
struct PartitionId {
  Uuid topic;
  int32_t index = 0;

  auto operator<=>(const PartitionId&) const = default;
};

using PartitionSet = std::set<PartitionId>;

/// What the coordinators know of the cluster at one moment. It belongs to their loop.
class ClusterContext {
public:
  ClusterContext(std::shared_ptr<const metadata::ClusterImage> image,
                 config::BrokerSettings settings)
      : image_(std::move(image)), settings_(std::move(settings)) {}

  const metadata::ClusterImage& image() const { return *image_; }

  bool has(const PartitionId& partition) const {
    const metadata::Topic* topic = image_->find_topic(partition.topic);
    return topic != nullptr && partition.index >= 0 &&
           partition.index < std::ssize(topic->partitions);
  }

  const config::GroupConfig& config_of(const std::string& group) {
    const Properties* overrides = image_->group_configs.find(group);
    const auto [config, is_new] = configs_.try_emplace(overrides);
    if (is_new) {
      config->second =
          config::GroupConfig::resolve(settings_, overrides != nullptr ? *overrides : Properties());
    }
    return config->second;
  }

private:
  std::shared_ptr<const metadata::ClusterImage> image_;
  config::BrokerSettings settings_;
  std::map<const Properties*, config::GroupConfig> configs_;
};

} // namespace beck::coordinator
