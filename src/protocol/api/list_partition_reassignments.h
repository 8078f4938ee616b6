#pragma once

#include "protocol/field.h"

// The partitions that are moving between brokers.

namespace beck::protocol {

struct ListPartitionReassignmentsResponse;

struct ListPartitionReassignmentsRequest {
  static constexpr Schema schema{"ListPartitionReassignmentsRequest", 46, 0, 0, 0};
  using Response = ListPartitionReassignmentsResponse;

  struct Topics {
    std::string name;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partition_indexes, Field("PartitionIndexes"));
    }
  };

  int32_t timeout_ms = 60000;
  std::optional<std::vector<Topics>> topics;

  static void fields(auto& m, auto& v) {
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.topics, Field("Topics"));
  }
};

struct ListPartitionReassignmentsResponse {
  static constexpr Schema schema{"ListPartitionReassignmentsResponse", 46, 0, 0, 0};

  struct OngoingPartitionReassignment {
    int32_t partition_index = 0;
    std::vector<NodeId> replicas;
    std::vector<NodeId> adding_replicas;
    std::vector<NodeId> removing_replicas;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.replicas, Field("Replicas"));
      v(m.adding_replicas, Field("AddingReplicas"));
      v(m.removing_replicas, Field("RemovingReplicas"));
    }
  };

  struct OngoingTopicReassignment {
    std::string name;
    std::vector<OngoingPartitionReassignment> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<OngoingTopicReassignment> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
