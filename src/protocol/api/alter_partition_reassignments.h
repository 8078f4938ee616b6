#pragma once

#include "protocol/field.h"

// Starts or cancels the move of partitions between brokers.

namespace beck::protocol {

struct AlterPartitionReassignmentsResponse;

struct AlterPartitionReassignmentsRequest {
  static constexpr Schema schema{"AlterPartitionReassignmentsRequest", 45, 0, 1, 0};
  using Response = AlterPartitionReassignmentsResponse;

  struct ReassignablePartition {
    int32_t partition_index = 0;
    std::optional<std::vector<NodeId>> replicas;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.replicas, Field("Replicas"));
    }
  };

  struct ReassignableTopic {
    std::string name;
    std::vector<ReassignablePartition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t timeout_ms = 60000;
  bool allow_replication_factor_change = true;
  std::vector<ReassignableTopic> topics;

  static void fields(auto& m, auto& v) {
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.allow_replication_factor_change, Field("AllowReplicationFactorChange").since(1));
    v(m.topics, Field("Topics"));
  }
};

struct AlterPartitionReassignmentsResponse {
  static constexpr Schema schema{"AlterPartitionReassignmentsResponse", 45, 0, 1, 0};

  struct ReassignablePartitionResponse {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  struct ReassignableTopicResponse {
    std::string name;
    std::vector<ReassignablePartitionResponse> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  bool allow_replication_factor_change = true;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<ReassignableTopicResponse> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.allow_replication_factor_change, Field("AllowReplicationFactorChange").since(1));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
