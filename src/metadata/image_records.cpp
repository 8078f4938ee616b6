#include "metadata/image_records.h"

#include "metadata/features.h"
#include "metadata/record.h"
#include "protocol/constants.h"

namespace beck::metadata {

namespace {

protocol::PartitionRecord partition_record(const Topic& topic, int32_t index) {
  const PartitionState& state = topic.partitions[index];
  const auto unless_empty = [](const std::vector<NodeId>& nodes) {
    return nodes.empty() ? std::nullopt : std::optional(nodes);
  };
  return {.partition_id = index,
          .topic_id = topic.id,
          .replicas = state.replicas,
          .isr = state.in_sync,
          .removing_replicas = state.removing,
          .adding_replicas = state.adding,
          .leader = state.leader,
          .leader_recovery_state = state.leader_recovery_state,
          .leader_epoch = state.leader_epoch,
          .partition_epoch = state.partition_epoch,
          .directories = state.directories,
          .eligible_leader_replicas = unless_empty(state.eligible_leaders),
          .last_known_elr = unless_empty(state.last_known_eligible)};
}

std::vector<Record> records_of(const security::Policies& policies) {
  std::vector<Record> records;
  for (const auto& [id, acl] : policies.acls.all()) {
    records.emplace_back(record_of(id, acl));
  }
  for (const auto& [user, mechanisms] : policies.credentials) {
    for (const auto& [mechanism, keys] : mechanisms) {
      records.emplace_back(record_of(user, mechanism, keys));
    }
  }
  for (const auto& [entity, quotas] : policies.quotas) {
    for (const auto& [key, value] : quotas) {
      records.emplace_back(record_of(entity, key, value));
    }
  }
  return records;
}

} // namespace

protocol::AccessControlEntryRecord record_of(Uuid id, const security::Acl& acl) {
  auto record = acl.as<protocol::AccessControlEntryRecord>();
  record.id = id;
  return record;
}

protocol::UserScramCredentialRecord record_of(const std::string& user,
                                              security::ScramMechanism mechanism,
                                              const security::ScramKeys& keys) {
  return {
      user,           static_cast<int8_t>(mechanism), keys.salt, keys.stored_key, keys.server_key,
      keys.iterations};
}

protocol::ClientQuotaRecord record_of(const security::QuotaEntity& entity, const std::string& key,
                                      std::optional<double> value) {
  protocol::ClientQuotaRecord record{{}, key, value.value_or(0), !value};
  for (const auto& [type, name] : entity) {
    record.entity.push_back({type, name});
  }
  return record;
}

Result<std::vector<Bytes>> encode_image(const ClusterImage& image,
                                        std::span<const Bytes> foreign_records) {
  const int16_t level = image.feature_level(metadata_version_feature);
  std::vector<Bytes> values;
  const auto add = [&](const Record& record) -> Status {
    BECK_ASSIGN(values.emplace_back(), encode_record(record, level));
    return {};
  };
  const auto add_configs = [&](int8_t type, const std::string& resource) -> Status {
    for (const auto& [name, value] : image.configs_of(type, resource)) {
      BECK_TRY(add(protocol::ConfigRecord{type, resource, name, value}));
    }
    return {};
  };

  // A reader needs this level before any other record.
  BECK_TRY(add(protocol::FeatureLevelRecord{std::string(metadata_version_feature), level}));
  for (const auto& [name, feature_level] : image.feature_levels) {
    if (name != metadata_version_feature && feature_level > 0) {
      BECK_TRY(add(protocol::FeatureLevelRecord{name, feature_level}));
    }
  }
  for (const auto& [id, broker] : image.brokers) {
    BECK_TRY(add(broker));
  }
  for (const auto& [id, controller] : image.controllers) {
    BECK_TRY(add(controller));
  }
  for (const Topic* topic : image.all_topics()) {
    BECK_TRY(add(protocol::TopicRecord{topic->name, topic->id}));
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      BECK_TRY(add(partition_record(*topic, index)));
    }
    BECK_TRY(add_configs(protocol::resource_type::topic, topic->name));
  }
  for (const auto& [broker, configs] : image.broker_configs) {
    BECK_TRY(add_configs(protocol::resource_type::broker, broker));
  }
  std::vector<std::string> groups;
  image.group_configs.for_each(
      [&](const std::string& group, const auto&) { groups.push_back(group); });
  for (const std::string& group : groups) {
    BECK_TRY(add_configs(protocol::resource_type::group, group));
  }
  if (image.next_producer_id > ProducerId(0)) {
    BECK_TRY(add(protocol::ProducerIdsRecord{NodeId(), BrokerEpoch(), image.next_producer_id}));
  }
  for (const Record& record : records_of(*image.policies)) {
    BECK_TRY(add(record));
  }
  values.insert(values.end(), foreign_records.begin(), foreign_records.end());
  return values;
}

} // namespace beck::metadata
