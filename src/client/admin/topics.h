#pragma once

#include "client/admin/admin.h"

namespace beck::client {

using Replicas = std::vector<NodeId>;

struct PartitionDescription {
  int32_t index = 0;
  /// Unset unless it is a live broker.
  NodeId leader;
  Replicas replicas;
  Replicas in_sync_replicas;
  /// Only describe_topics() gives these two, and only from a broker that has them (KIP-966).
  std::optional<Replicas> eligible_leaders;
  std::optional<Replicas> last_known_eligible_leaders;
};

struct TopicDescription {
  std::string name;
  Uuid id;
  bool is_internal = false;
  /// In order.
  std::vector<PartitionDescription> partitions;
};

using Topics = std::map<std::string, TopicDescription>;

/// Those of `names` that exist, or every topic that the user may see.
Result<Topics> list_topics(Admin& admin,
                           const std::optional<std::set<std::string>>& names = std::nullopt);

/// The same with eligible leaders, asking for at most `page_size` partitions at a time.
Result<Topics> describe_topics(Admin& admin, const std::set<std::string>& names, int32_t page_size);

/// UNKNOWN_TOPIC_OR_PARTITION, with the nearest of `topics` as a suggestion.
Error missing_topic(std::string_view name, const Topics& topics);

struct Reassignment {
  Replicas replicas;
  Replicas adding;
  Replicas removing;
};

/// Those under way. Fails with UNSUPPORTED_VERSION before Kafka 2.4, where only ZooKeeper knows.
Result<std::map<TopicPartition, Reassignment>> list_reassignments(Admin& admin);

/// The same, but it gives up after a few seconds unless request.timeout.ms is set. Only the active
/// controller knows them, and a cluster without a quorum has none.
Result<std::map<TopicPartition, Reassignment>> list_reassignments_promptly(Admin& admin);

struct NewTopic {
  std::string name;
  /// The broker chooses what is left out.
  std::optional<int32_t> partitions;
  std::optional<int16_t> replication_factor;
  /// In place of those two: the replicas of each partition.
  std::vector<Replicas> assignment;
  Properties configs;
};

// These return once the brokers show the change. Those for many topics put thousands of partitions
// in a request. If they fail, the error names one topic, and others may have been changed.

Status create_topics(Admin& admin, const std::vector<NewTopic>& topics);
Status create_topic(Admin& admin, const NewTopic& topic);

/// `partitions` has the number that each topic is to have.
Status grow_topics(Admin& admin, const std::map<std::string, int32_t>& partitions);
/// `assignment` is empty, or holds the replicas of each new partition.
Status grow_topic(Admin& admin, const std::string& name, int32_t partitions,
                  const std::vector<Replicas>& assignment);

/// Once it succeeds, the deletion cannot be taken back.
Status delete_topic(Admin& admin, const std::string& name);
/// Waits until topics of these names can be created again, which with ZooKeeper is later. It gives
/// up at the first that takes too long.
Status await_deletions(Admin& admin, const std::vector<std::string>& names);

// These ask whether create_topics() and grow_topics() would succeed, and change nothing.

Status validate_new_topics(Admin& admin, const std::vector<NewTopic>& topics);
Status validate_growth(Admin& admin, const std::map<std::string, int32_t>& partitions);

} // namespace beck::client
