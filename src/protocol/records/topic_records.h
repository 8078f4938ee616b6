#pragma once

#include "protocol/field.h"

// The records of __cluster_metadata that concern topics.

namespace beck::protocol {

struct TopicRecord {
  static constexpr Schema schema{"TopicRecord", 2, 0, 0, 0};

  std::string name;
  Uuid topic_id;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.topic_id, Field("TopicId"));
  }
};

struct RemoveTopicRecord {
  static constexpr Schema schema{"RemoveTopicRecord", 9, 0, 0, 0};

  Uuid topic_id;

  static void fields(auto& m, auto& v) { v(m.topic_id, Field("TopicId")); }
};

struct PartitionRecord {
  static constexpr Schema schema{"PartitionRecord", 3, 0, 2, 0};

  int32_t partition_id = -1;
  Uuid topic_id;
  std::vector<NodeId> replicas;
  std::vector<NodeId> isr;
  std::vector<NodeId> removing_replicas;
  std::vector<NodeId> adding_replicas;
  NodeId leader;
  int8_t leader_recovery_state = 0;
  LeaderEpoch leader_epoch;
  int32_t partition_epoch = -1;
  std::vector<Uuid> directories;
  std::optional<std::vector<NodeId>> eligible_leader_replicas;
  std::optional<std::vector<NodeId>> last_known_elr;

  static void fields(auto& m, auto& v) {
    v(m.partition_id, Field("PartitionId"));
    v(m.topic_id, Field("TopicId"));
    v(m.replicas, Field("Replicas"));
    v(m.isr, Field("Isr"));
    v(m.removing_replicas, Field("RemovingReplicas"));
    v(m.adding_replicas, Field("AddingReplicas"));
    v(m.leader, Field("Leader"));
    v(m.leader_recovery_state, Field("LeaderRecoveryState").tagged(0));
    v(m.leader_epoch, Field("LeaderEpoch"));
    v(m.partition_epoch, Field("PartitionEpoch"));
    v(m.directories, Field("Directories").since(1));
    v(m.eligible_leader_replicas, Field("EligibleLeaderReplicas").since(2).tagged(1));
    v(m.last_known_elr, Field("LastKnownElr").since(2).tagged(2));
  }
};

struct PartitionChangeRecord {
  static constexpr Schema schema{"PartitionChangeRecord", 5, 0, 2, 0};

  int32_t partition_id = -1;
  Uuid topic_id;
  std::optional<std::vector<NodeId>> isr;
  NodeId leader{-2};
  std::optional<std::vector<NodeId>> replicas;
  std::optional<std::vector<NodeId>> removing_replicas;
  std::optional<std::vector<NodeId>> adding_replicas;
  int8_t leader_recovery_state = -1;
  std::optional<std::vector<Uuid>> directories;
  std::optional<std::vector<NodeId>> eligible_leader_replicas;
  std::optional<std::vector<NodeId>> last_known_elr;

  static void fields(auto& m, auto& v) {
    v(m.partition_id, Field("PartitionId"));
    v(m.topic_id, Field("TopicId"));
    v(m.isr, Field("Isr").tagged(0));
    v(m.leader, Field("Leader").tagged(1));
    v(m.replicas, Field("Replicas").tagged(2));
    v(m.removing_replicas, Field("RemovingReplicas").tagged(3));
    v(m.adding_replicas, Field("AddingReplicas").tagged(4));
    v(m.leader_recovery_state, Field("LeaderRecoveryState").tagged(5));
    v(m.directories, Field("Directories").since(1).tagged(8));
    v(m.eligible_leader_replicas, Field("EligibleLeaderReplicas").since(2).tagged(6));
    v(m.last_known_elr, Field("LastKnownElr").since(2).tagged(7));
  }
};

struct ClearElrRecord {
  static constexpr Schema schema{"ClearElrRecord", 28, 0, 0, 0};

  std::string topic_name;

  static void fields(auto& m, auto& v) { v(m.topic_name, Field("TopicName")); }
};

} // namespace beck::protocol
