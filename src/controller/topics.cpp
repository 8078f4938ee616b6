#include "controller/duplicates.h"
#include "controller/placement.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

#include <algorithm>

// Creating topics and adding partitions to them.

namespace beck::controller {
namespace {

using protocol::CreatePartitionsRequest;
using protocol::CreatePartitionsResponse;
using protocol::CreateTopicsRequest;
using protocol::CreateTopicsResponse;
using NewTopic = CreateTopicsRequest::CreatableTopic;

/// For the number of partitions or of replicas.
constexpr int use_default = -1;
/// A cluster that has more keeps them, and only cannot grow.
constexpr int64_t max_partitions_in_cluster = 1'000'000;

/// How many partitions one request may still add to the cluster.
class PartitionLimit {
public:
  explicit PartitionLimit(const DecisionContext& situation) {
    // Each partition took a record, so a short log needs no counting.
    if (situation.next_offset.value + max_partitions_per_request > max_partitions_in_cluster) {
      situation.image.topics.for_each([this](const std::string&, const metadata::Topic& topic) {
        left_ -= std::ssize(topic.partitions);
      });
    }
  }

  /// It also spends the caller's quota.
  Status take(const DecisionContext& situation, int64_t partitions) {
    if (partitions > left_) {
      return failure(ErrorCode::policy_violation, "a cluster may have at most {} partitions",
                     max_partitions_in_cluster);
    }
    BECK_TRY(situation.spend(partitions));
    left_ -= partitions;
    return {};
  }

private:
  int64_t left_ = max_partitions_in_cluster;
};

Error named_twice() {
  return failure(ErrorCode::invalid_request, "the request names the topic twice");
}

Error too_many_partitions() {
  return failure(ErrorCode::policy_violation, "one request may create at most {} partitions",
                 max_partitions_per_request);
}

int64_t partition_count(const DecisionContext& situation, const NewTopic& topic) {
  if (!topic.assignments.empty()) {
    return std::ssize(topic.assignments);
  }
  return topic.num_partitions == use_default ? situation.settings.get(config::key::num_partitions)
                                             : topic.num_partitions;
}

Status check_name(const metadata::ClusterImage& image, const std::string& name) {
  if (name == protocol::metadata_topic) {
    return failure(ErrorCode::invalid_request, "the name {} is reserved", name);
  }
  if (image.topics.find(name) != nullptr) {
    // Scripts and frameworks look for these words.
    return failure(ErrorCode::topic_already_exists, "Topic '{}' already exists.", name);
  }
  BECK_TRY(protocol::check_topic_name(name));
  const auto key = metadata::collision_key(name);
  if (const std::string* other = key ? image.topics_by_collision_key.find(*key) : nullptr) {
    return failure(ErrorCode::invalid_topic_exception,
                   "the name '{}' collides with the topic '{}': '.' and '_' count as the same",
                   name, *other);
  }
  return {};
}

Result<Properties> overrides_of(const NewTopic& topic) {
  Properties overrides;
  for (const auto& config : topic.configs) {
    if (!config.value) {
      return failure(ErrorCode::invalid_config, "the setting {} has a null value", config.name);
    }
    overrides[config.name] = *config.value;
  }
  BECK_TRY(config::check_topic_overrides(overrides));
  return overrides;
}

Result<Placement> chosen_placement(const DecisionContext& situation, const NewTopic& topic) {
  if (topic.num_partitions != use_default || topic.replication_factor != use_default) {
    return failure(ErrorCode::invalid_request,
                   "with an assignment, the numbers of partitions and replicas must be -1");
  }
  Placement placement(topic.assignments.size());
  for (const auto& assignment : topic.assignments) {
    const int32_t index = assignment.partition_index;
    if (index < 0 || index >= std::ssize(placement) || !placement[index].empty()) {
      return failure(ErrorCode::invalid_replica_assignment,
                     "the assignment must number its partitions from 0, each once");
    }
    placement[index] = assignment.broker_ids;
  }
  BECK_TRY(check_placement(situation, placement, placement[0].size()));
  return placement;
}

Result<Placement> placement_of(const DecisionContext& situation, const NewTopic& topic, Uuid id) {
  if (!topic.assignments.empty()) {
    return chosen_placement(situation, topic);
  }
  const int64_t replication_factor =
      topic.replication_factor == use_default
          ? situation.settings.get(config::key::default_replication_factor)
          : topic.replication_factor;
  const int64_t count = partition_count(situation, topic);
  if (count < 1 && replication_factor > 0) {
    return failure(ErrorCode::invalid_partitions, "a topic needs at least 1 partition, not {}",
                   count);
  }
  return place_partitions(situation, count, replication_factor, id.low);
}

Status create_topic(const DecisionContext& situation, const NewTopic& topic, Records& records,
                    CreateTopicsResponse::CreatableTopicResult& result) {
  BECK_TRY(check_name(situation.image, topic.name));
  BECK_ASSIGN(const Properties overrides, overrides_of(topic));
  const Uuid id = situation.random_id();
  BECK_ASSIGN(const Placement placement, placement_of(situation, topic, id));

  records.emplace_back(protocol::TopicRecord{topic.name, id});
  for (const auto& [name, value] : overrides) {
    records.emplace_back(
        protocol::ConfigRecord{protocol::resource_type::topic, topic.name, name, value});
  }
  add_partition_records(situation.image, id, 0, placement, records);

  result.topic_id = id;
  result.num_partitions = static_cast<int32_t>(placement.size());
  result.replication_factor = static_cast<int16_t>(placement[0].size());
  auto& configs = result.configs.emplace();
  for (const config::Setting& setting : config::topic_settings()) {
    if (!setting.is_hidden || overrides.contains(setting.name)) {
      const config::Resolved resolved = situation.settings.resolve_for_topic(setting, overrides);
      // Here, unlike in DescribeConfigs, Kafka repeats a value as it was spelled.
      const auto given = overrides.find(setting.name);
      configs.push_back({std::string(setting.name),
                         given != overrides.end() ? given->second : resolved.value, false,
                         resolved.source()});
    }
  }
  return {};
}

Status add_partitions(const DecisionContext& situation,
                      const CreatePartitionsRequest::Topic& wanted, Records& records) {
  const metadata::ClusterImage& image = situation.image;
  const metadata::Topic* topic = image.topics.find(wanted.name);
  if (topic == nullptr || topic->partitions.empty()) {
    return failure(ErrorCode::unknown_topic_or_partition, "there is no topic '{}'", wanted.name);
  }
  const auto existing = static_cast<int32_t>(topic->partitions.size());
  if (wanted.count <= existing) {
    return failure(ErrorCode::invalid_partitions,
                   "the topic '{}' has {} partitions already, and their number can only grow",
                   topic->name, existing);
  }
  const int64_t added = wanted.count - existing;
  if (added + std::ssize(records) > max_partitions_per_request) {
    return too_many_partitions();
  }
  const auto replication_factor = std::ssize(topic->partitions[0].replicas);
  Placement placement;
  if (!wanted.assignments) {
    BECK_ASSIGN(placement,
                place_partitions(situation, added, replication_factor, topic->id.low + existing));
  } else if (std::ssize(*wanted.assignments) != added) {
    return failure(ErrorCode::invalid_replica_assignment,
                   "{} partitions are added, and the assignment has {}", added,
                   wanted.assignments->size());
  } else {
    for (const auto& assignment : *wanted.assignments) {
      placement.push_back(assignment.broker_ids);
    }
    BECK_TRY(check_placement(situation, placement, replication_factor));
  }
  add_partition_records(image, topic->id, existing, placement, records);
  return {};
}

Status create_for_caller(const DecisionContext& situation, const NewTopic& topic,
                         PartitionLimit& limit, Records& records,
                         CreateTopicsResponse::CreatableTopicResult& result) {
  using enum security::Operation;
  const security::Access& access = situation.access;
  BECK_TRY(access.check_may_create(topic.name));
  Records own;
  auto created = result;
  BECK_TRY(create_topic(situation, topic, own, created));
  BECK_TRY(limit.take(situation, partition_count(situation, topic)));
  std::ranges::move(own, std::back_inserter(records));
  if (access.allows(describe_configs, security::ResourceType::topic, topic.name)) {
    result = std::move(created);
  } else {
    result.topic_id = created.topic_id;
    result.topic_config_error_code = ErrorCode::topic_authorization_failed;
  }
  return {};
}

Status add_for_caller(const DecisionContext& situation, const CreatePartitionsRequest::Topic& topic,
                      PartitionLimit& limit, Records& records) {
  BECK_TRY(situation.access.check(security::Operation::alter, security::ResourceType::topic,
                                  topic.name));
  Records own;
  BECK_TRY(add_partitions(situation, topic, own));
  BECK_TRY(limit.take(situation, std::ssize(own)));
  std::ranges::move(own, std::back_inserter(records));
  return {};
}

} // namespace

Decision<CreateTopicsResponse> decide(const DecisionContext& situation,
                                      const CreateTopicsRequest& request) {
  int64_t total_partitions = 0;
  for (const NewTopic& topic : request.topics) {
    total_partitions += std::max<int64_t>(partition_count(situation, topic), 0);
  }
  Decision<CreateTopicsResponse> decision;
  PartitionLimit limit(situation);
  const auto repeated = repeated_keys(request.topics, &NewTopic::name);
  std::set<std::string_view> answered;
  for (const NewTopic& topic : request.topics) {
    if (!answered.insert(topic.name).second) {
      continue;
    }
    auto& result = decision.response.topics.emplace_back();
    result.name = topic.name;
    if (total_partitions > max_partitions_per_request) {
      set_outcome(result, too_many_partitions());
    } else if (repeated.contains(topic.name)) {
      set_outcome(result, named_twice());
    } else {
      set_outcome(result, create_for_caller(situation, topic, limit, decision.records, result));
    }
  }
  if (request.validate_only) {
    decision.records.clear();
  }
  return decision;
}

Decision<CreatePartitionsResponse> decide(const DecisionContext& situation,
                                          const CreatePartitionsRequest& request) {
  Decision<CreatePartitionsResponse> decision;
  PartitionLimit limit(situation);
  const auto repeated = repeated_keys(request.topics, &CreatePartitionsRequest::Topic::name);
  std::set<std::string_view> answered;
  for (const auto& topic : request.topics) {
    if (answered.insert(topic.name).second) {
      auto& result = decision.response.results.emplace_back();
      result.name = topic.name;
      set_outcome(result, repeated.contains(topic.name)
                              ? named_twice()
                              : add_for_caller(situation, topic, limit, decision.records));
    }
  }
  if (request.validate_only) {
    decision.records.clear();
  }
  return decision;
}

} // namespace beck::controller
