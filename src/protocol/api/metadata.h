#pragma once

#include "protocol/field.h"

// Brokers, topics and the leaders of their partitions. It may also create topics.

namespace beck::protocol {

struct MetadataResponse;

struct MetadataRequest {
  static constexpr Schema schema{"MetadataRequest", 3, 0, 13, 9};
  using Response = MetadataResponse;

  struct Topic {
    Uuid topic_id;
    std::optional<std::string> name = std::string();

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId").since(10));
      v(m.name, Field("Name").nullable_since(10));
    }
  };

  std::optional<std::vector<Topic>> topics = std::vector<Topic>();
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics").nullable_since(1));
    v(m.allow_auto_topic_creation, Field("AllowAutoTopicCreation").since(4));
    v(m.include_cluster_authorized_operations,
      Field("IncludeClusterAuthorizedOperations").since(8).until(10));
    v(m.include_topic_authorized_operations, Field("IncludeTopicAuthorizedOperations").since(8));
  }
};

struct MetadataResponse {
  static constexpr Schema schema{"MetadataResponse", 3, 0, 13, 9};

  struct Broker {
    NodeId node_id{0};
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& m, auto& v) {
      v(m.node_id, Field("NodeId"));
      v(m.host, Field("Host"));
      v(m.port, Field("Port"));
      v(m.rack, Field("Rack").since(1));
    }
  };

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition_index = 0;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch;
    std::vector<NodeId> replica_nodes;
    std::vector<NodeId> isr_nodes;
    std::vector<NodeId> offline_replicas;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.partition_index, Field("PartitionIndex"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch").since(7));
      v(m.replica_nodes, Field("ReplicaNodes"));
      v(m.isr_nodes, Field("IsrNodes"));
      v(m.offline_replicas, Field("OfflineReplicas").since(5));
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
      v(m.name, Field("Name").nullable_since(12));
      v(m.topic_id, Field("TopicId").since(10));
      v(m.is_internal, Field("IsInternal").since(1));
      v(m.partitions, Field("Partitions"));
      v(m.topic_authorized_operations, Field("TopicAuthorizedOperations").since(8));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  NodeId controller_id;
  std::vector<Topic> topics;
  int32_t cluster_authorized_operations = operations_omitted;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(3));
    v(m.brokers, Field("Brokers"));
    v(m.cluster_id, Field("ClusterId").since(2));
    v(m.controller_id, Field("ControllerId").since(1));
    v(m.topics, Field("Topics"));
    v(m.cluster_authorized_operations, Field("ClusterAuthorizedOperations").since(8).until(10));
    v(m.error_code, Field("ErrorCode").since(13));
  }
};

} // namespace beck::protocol
