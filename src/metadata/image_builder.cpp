#include "metadata/image_builder.h"

#include "metadata/features.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

namespace beck::metadata {
namespace {

/// In a PartitionChangeRecord.
constexpr NodeId leader_unchanged{-2};
/// Far more than a topic can have, so that a damaged record cannot ask for endless memory.
constexpr int32_t max_partition_index = 10'000'000;

/// `copy_map` is SharedMap::share or SharedMap::fork.
ClusterImage copy_image(auto& image, const auto& copy_map) {
  return {image.end_offset,
          image.feature_levels,
          image.brokers,
          image.controllers,
          image.broker_configs,
          image.next_producer_id,
          copy_map(image.topics),
          copy_map(image.topic_names),
          copy_map(image.topic_configs),
          copy_map(image.topics_by_collision_key),
          copy_map(image.group_configs),
          image.policies};
}

ClusterImage fork(const ClusterImage& image) {
  return copy_image(image, [](const auto& map) { return map.fork(); });
}

void set_or_erase(Properties& configs, const protocol::ConfigRecord& record) {
  if (record.value) {
    configs[record.name] = *record.value;
  } else {
    configs.erase(record.name);
  }
}

/// A record that skips partitions takes memory for them. A sound snapshot fills one topic's gaps
/// before the next topic, and a sound log leaves none.
constexpr size_t max_missing_partitions = 1'000'000;
/// Counting takes a pass over the image, which a gap up to this size is not worth.
constexpr size_t small_gap = 1000;

size_t count_missing_partitions(const ClusterImage& image) {
  size_t count = 0;
  for (const Topic* topic : image.all_topics()) {
    for (const PartitionState& state : topic->partitions) {
      count += state.replicas.empty() ? 1 : 0;
    }
  }
  return count;
}

} // namespace

ImageBuilder::ImageBuilder(const ClusterImage& start) : image_(fork(start)) {}

Status ImageBuilder::apply(Offset offset, const Record& record) {
  const Status replayed = std::visit([this](const auto& each) { return replay(each); }, record);
  if (!replayed) {
    return replayed.error().within(fmt::format("the metadata record at offset {}", offset));
  }
  image_.end_offset = offset + 1;
  return {};
}

Status ImageBuilder::apply_encoded(Offset offset, ByteView value) {
  const auto record = decode_record(value);
  if (!record) {
    return record.error().within(fmt::format("the metadata record at offset {}", offset));
  }
  if (*record) {
    return apply(offset, **record);
  }
  if (!is_no_op(value)) {
    foreign_records_.emplace_back(value);
  }
  return {};
}

std::shared_ptr<const ClusterImage> ImageBuilder::publish() {
  if (before_transaction_) {
    return before_transaction_;
  }
  unshared_policies_.reset();
  return std::make_shared<ClusterImage>(copy_image(image_, [](auto& map) { return map.share(); }));
}

Result<Topic*> ImageBuilder::edit_topic(Uuid id) {
  const std::string* name = image_.topic_names.find(id);
  if (name == nullptr) {
    return failure("there is no topic with the id {}", id.to_string());
  }
  return &image_.topics.edit(*name);
}

Status ImageBuilder::replay(const protocol::RegisterBrokerRecord& record) {
  image_.brokers[record.broker_id] = record;
  return {};
}

Status ImageBuilder::replay(const protocol::UnregisterBrokerRecord& record) {
  image_.brokers.erase(record.broker_id);
  return {};
}

Status ImageBuilder::replay(const protocol::FenceBrokerRecord& record) {
  return replay(protocol::BrokerRegistrationChangeRecord{record.id, record.epoch, 1});
}

Status ImageBuilder::replay(const protocol::UnfenceBrokerRecord& record) {
  return replay(protocol::BrokerRegistrationChangeRecord{record.id, record.epoch, -1});
}

Status ImageBuilder::replay(const protocol::BrokerRegistrationChangeRecord& record) {
  const auto found = image_.brokers.find(record.broker_id);
  if (found == image_.brokers.end()) {
    return failure("broker {} is not registered", record.broker_id);
  }
  // 1 sets a flag, -1 clears it and 0 leaves it.
  Broker& broker = found->second;
  broker.fenced = record.fenced == 0 ? broker.fenced : record.fenced > 0;
  broker.in_controlled_shutdown |= record.in_controlled_shutdown > 0;
  if (!record.log_dirs.empty()) {
    broker.log_dirs = record.log_dirs;
  }
  if (record.cordoned_log_dirs) {
    broker.cordoned_log_dirs = record.cordoned_log_dirs;
  }
  return {};
}

Status ImageBuilder::replay(const protocol::RegisterControllerRecord& record) {
  image_.controllers[record.controller_id] = record;
  return {};
}

Status ImageBuilder::replay(const protocol::ProducerIdsRecord& record) {
  image_.next_producer_id = record.next_producer_id;
  return {};
}

Status ImageBuilder::replay(const protocol::TopicRecord& record) {
  // The name becomes a path.
  BECK_TRY(protocol::check_topic_name(record.name));
  if (image_.topics.find(record.name) != nullptr) {
    return failure("the topic {} exists already", record.name);
  }
  image_.topics.edit(record.name) = {record.name, record.topic_id, {}};
  image_.topic_names.edit(record.topic_id) = record.name;
  if (const auto key = collision_key(record.name)) {
    image_.topics_by_collision_key.edit(*key) = record.name;
  }
  return {};
}

Status ImageBuilder::replay(const protocol::RemoveTopicRecord& record) {
  BECK_ASSIGN(const Topic* topic, edit_topic(record.topic_id));
  const std::string name = topic->name;
  image_.topics.erase(name);
  image_.topic_names.erase(record.topic_id);
  image_.topic_configs.erase(name);
  if (const auto key = collision_key(name)) {
    image_.topics_by_collision_key.erase(*key);
  }
  return {};
}

Status ImageBuilder::replay(const protocol::PartitionRecord& record) {
  BECK_ASSIGN(Topic* const topic, edit_topic(record.topic_id));
  if (record.partition_id < 0 || record.partition_id > max_partition_index) {
    return failure("{} cannot have a partition {}", topic->name, record.partition_id);
  }
  // A snapshot lists partitions in any order.
  const auto index = static_cast<size_t>(record.partition_id);
  const size_t gap = index - std::min(index, topic->partitions.size());
  if (gap > small_gap && gap + count_missing_partitions(image_) > max_missing_partitions) {
    return failure("partition {} of {} comes with over {} partitions missing", index, topic->name,
                   max_missing_partitions);
  }
  topic->partitions.resize(std::max(topic->partitions.size(), index + 1));
  topic->partitions[index] = {record.replicas,
                              record.isr,
                              record.adding_replicas,
                              record.removing_replicas,
                              record.eligible_leader_replicas.value_or(std::vector<NodeId>()),
                              record.last_known_elr.value_or(std::vector<NodeId>()),
                              record.leader,
                              record.leader_epoch,
                              record.partition_epoch,
                              record.directories,
                              record.leader_recovery_state};
  topic->partitions[index].directories.resize(record.replicas.size());
  return {};
}

Status ImageBuilder::replay(const protocol::PartitionChangeRecord& record) {
  BECK_ASSIGN(Topic* const topic, edit_topic(record.topic_id));
  if (record.partition_id < 0 || record.partition_id >= std::ssize(topic->partitions)) {
    return failure("{} has no partition {}", topic->name, record.partition_id);
  }
  PartitionState& state = topic->partitions[record.partition_id];
  const auto update = [](auto& field, const auto& change) {
    if (change) {
      field = *change;
    }
  };
  update(state.replicas, record.replicas);
  update(state.in_sync, record.isr);
  update(state.adding, record.adding_replicas);
  update(state.removing, record.removing_replicas);
  update(state.eligible_leaders, record.eligible_leader_replicas);
  update(state.last_known_eligible, record.last_known_elr);
  update(state.directories, record.directories);
  state.directories.resize(state.replicas.size());
  if (record.leader_recovery_state >= 0) {
    state.leader_recovery_state = record.leader_recovery_state;
  }
  if (record.leader != leader_unchanged) {
    state.leader = record.leader;
    state.leader_epoch = state.leader_epoch.next();
  }
  ++state.partition_epoch;
  return {};
}

Status ImageBuilder::replay(const protocol::ClearElrRecord& record) {
  for (const Topic* topic : image_.all_topics()) {
    if (!record.topic_name.empty() && record.topic_name != topic->name) {
      continue;
    }
    for (PartitionState& state : image_.topics.edit(topic->name).partitions) {
      if (!state.eligible_leaders.empty() || !state.last_known_eligible.empty()) {
        state.eligible_leaders = state.last_known_eligible = {};
        ++state.partition_epoch;
      }
    }
  }
  return {};
}

Status ImageBuilder::replay(const protocol::ConfigRecord& record) {
  if (record.resource_type == protocol::resource_type::topic) {
    set_or_erase(image_.topic_configs.edit(record.resource_name), record);
  } else if (record.resource_type == protocol::resource_type::broker) {
    set_or_erase(image_.broker_configs[record.resource_name], record);
  } else if (record.resource_type == protocol::resource_type::group) {
    Properties& configs = image_.group_configs.edit(record.resource_name);
    set_or_erase(configs, record);
    if (configs.empty()) {
      image_.group_configs.erase(record.resource_name);
    }
  } else {
    BECK_ASSIGN(foreign_records_.emplace_back(), encode_record(record, metadata_version::oldest));
  }
  return {};
}

Status ImageBuilder::replay(const protocol::FeatureLevelRecord& record) {
  if (record.name == metadata_version_feature && record.feature_level > metadata_version::newest) {
    return failure("metadata.version {} is from a Kafka newer than 4.3, and beck reads up to {}",
                   record.feature_level, metadata_version::newest);
  }
  image_.feature_levels[record.name] = record.feature_level;
  return {};
}

Status ImageBuilder::replay(const protocol::BeginTransactionRecord&) {
  if (before_transaction_) {
    return failure("a transaction begins inside another");
  }
  before_transaction_ = publish();
  foreign_count_before_transaction_ = foreign_records_.size();
  return {};
}

Status ImageBuilder::replay(const protocol::EndTransactionRecord&) {
  return std::exchange(before_transaction_, nullptr) ? Status() : failure("no transaction is open");
}

Status ImageBuilder::replay(const protocol::AbortTransactionRecord&) {
  if (before_transaction_) {
    image_ = fork(*before_transaction_);
    unshared_policies_.reset();
    foreign_records_.resize(foreign_count_before_transaction_);
  }
  return replay(protocol::EndTransactionRecord());
}

} // namespace beck::metadata
