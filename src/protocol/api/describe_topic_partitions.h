#pragma once

#include "protocol/field.h"

// Topics and their partitions, a page at a time (KIP-966).

namespace beck::protocol {

struct DescribeTopicPartitionsResponse;

struct DescribeTopicPartitionsRequest {
  static constexpr Schema schema{"DescribeTopicPartitionsRequest", 75, 0, 0, 0};
  using Response = DescribeTopicPartitionsResponse;

  struct TopicRequest {
    std::string name;

    static void fields(auto& m, auto& v) { v(m.name, Field("Name")); }
  };

  struct Cursor {
    std::string topic_name;
    int32_t partition_index = 0;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partition_index, Field("PartitionIndex"));
    }
  };

  std::vector<TopicRequest> topics;
  int32_t response_partition_limit = 2000;
  std::optional<Cursor> cursor;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.response_partition_limit, Field("ResponsePartitionLimit"));
    v(m.cursor, Field("Cursor"));
  }
};

struct DescribeTopicPartitionsResponse {
  static constexpr Schema schema{"DescribeTopicPartitionsResponse", 75, 0, 0, 0};

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition_index = 0;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch;
    std::vector<NodeId> replica_nodes;
    std::vector<NodeId> isr_nodes;
    std::optional<std::vector<NodeId>> eligible_leader_replicas;
    std::optional<std::vector<NodeId>> last_known_elr;
    std::vector<NodeId> offline_replicas;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.partition_index, Field("PartitionIndex"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.replica_nodes, Field("ReplicaNodes"));
      v(m.isr_nodes, Field("IsrNodes"));
      v(m.eligible_leader_replicas, Field("EligibleLeaderReplicas"));
      v(m.last_known_elr, Field("LastKnownElr"));
      v(m.offline_replicas, Field("OfflineReplicas"));
    }
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> name = std::string();
    Uuid topic_id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    int32_t topic_authorized_operations = operations_omitted;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.name, Field("Name"));
      v(m.topic_id, Field("TopicId"));
      v(m.is_internal, Field("IsInternal"));
      v(m.partitions, Field("Partitions"));
      v(m.topic_authorized_operations, Field("TopicAuthorizedOperations"));
    }
  };

  struct Cursor {
    std::string topic_name;
    int32_t partition_index = 0;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partition_index, Field("PartitionIndex"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  std::optional<Cursor> next_cursor;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
    v(m.next_cursor, Field("NextCursor"));
  }
};

} // namespace beck::protocol
