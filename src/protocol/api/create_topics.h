#pragma once

#include "protocol/field.h"

// Creates topics.

namespace beck::protocol {

struct CreateTopicsResponse;

struct CreateTopicsRequest {
  static constexpr Schema schema{"CreateTopicsRequest", 19, 2, 7, 5};
  using Response = CreateTopicsResponse;

  struct CreatableReplicaAssignment {
    int32_t partition_index = 0;
    std::vector<NodeId> broker_ids;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.broker_ids, Field("BrokerIds"));
    }
  };

  struct CreatableTopicConfig {
    std::string name;
    std::optional<std::string> value = std::string();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.value, Field("Value"));
    }
  };

  struct CreatableTopic {
    std::string name;
    int32_t num_partitions = 0;
    int16_t replication_factor = 0;
    std::vector<CreatableReplicaAssignment> assignments;
    std::vector<CreatableTopicConfig> configs;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.num_partitions, Field("NumPartitions"));
      v(m.replication_factor, Field("ReplicationFactor"));
      v(m.assignments, Field("Assignments"));
      v(m.configs, Field("Configs"));
    }
  };

  std::vector<CreatableTopic> topics;
  int32_t timeout_ms = 60000;
  bool validate_only = false;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.validate_only, Field("ValidateOnly"));
  }
};

struct CreateTopicsResponse {
  static constexpr Schema schema{"CreateTopicsResponse", 19, 2, 7, 5};

  struct CreatableTopicConfigs {
    std::string name;
    std::optional<std::string> value = std::string();
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.value, Field("Value"));
      v(m.read_only, Field("ReadOnly"));
      v(m.config_source, Field("ConfigSource"));
      v(m.is_sensitive, Field("IsSensitive"));
    }
  };

  struct CreatableTopicResult {
    std::string name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    ErrorCode topic_config_error_code = ErrorCode::none;
    int32_t num_partitions = -1;
    int16_t replication_factor = -1;
    std::optional<std::vector<CreatableTopicConfigs>> configs =
        std::vector<CreatableTopicConfigs>();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.topic_id, Field("TopicId").since(7));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.topic_config_error_code, Field("TopicConfigErrorCode").since(5).tagged(0));
      v(m.num_partitions, Field("NumPartitions").since(5));
      v(m.replication_factor, Field("ReplicationFactor").since(5));
      v(m.configs, Field("Configs").since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<CreatableTopicResult> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
