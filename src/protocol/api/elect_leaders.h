#pragma once

#include "protocol/field.h"

// Asks for the preferred replicas to lead, or for an unclean election.

namespace beck::protocol {

struct ElectLeadersResponse;

struct ElectLeadersRequest {
  static constexpr Schema schema{"ElectLeadersRequest", 43, 0, 2, 2};
  using Response = ElectLeadersResponse;

  struct TopicPartitions {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int8_t election_type = 0;
  std::optional<std::vector<TopicPartitions>> topic_partitions = std::vector<TopicPartitions>();
  int32_t timeout_ms = 60000;

  static void fields(auto& m, auto& v) {
    v(m.election_type, Field("ElectionType").since(1));
    v(m.topic_partitions, Field("TopicPartitions"));
    v(m.timeout_ms, Field("TimeoutMs"));
  }
};

struct ElectLeadersResponse {
  static constexpr Schema schema{"ElectLeadersResponse", 43, 0, 2, 2};

  struct PartitionResult {
    int32_t partition_id = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();

    static void fields(auto& m, auto& v) {
      v(m.partition_id, Field("PartitionId"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  struct ReplicaElectionResult {
    std::string topic;
    std::vector<PartitionResult> partition_result;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partition_result, Field("PartitionResult"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<ReplicaElectionResult> replica_election_results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode").since(1));
    v(m.replica_election_results, Field("ReplicaElectionResults"));
  }
};

} // namespace beck::protocol
