#pragma once

#include "protocol/field.h"

// Finds a partition's offset by time, or one of its ends.

namespace beck::protocol {

struct ListOffsetsResponse;

struct ListOffsetsRequest {
  static constexpr Schema schema{"ListOffsetsRequest", 2, 1, 11, 6};
  using Response = ListOffsetsResponse;

  struct Partition {
    int32_t partition_index = 0;
    LeaderEpoch current_leader_epoch;
    int64_t timestamp = 0;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.current_leader_epoch, Field("CurrentLeaderEpoch").since(4));
      v(m.timestamp, Field("Timestamp"));
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  NodeId replica_id{0};
  int8_t isolation_level = 0;
  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& m, auto& v) {
    v(m.replica_id, Field("ReplicaId"));
    v(m.isolation_level, Field("IsolationLevel").since(2));
    v(m.topics, Field("Topics"));
    v(m.timeout_ms, Field("TimeoutMs").since(10));
  }
};

struct ListOffsetsResponse {
  static constexpr Schema schema{"ListOffsetsResponse", 2, 1, 11, 6};

  struct PartitionResponse {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    int64_t timestamp = -1;
    Offset offset;
    LeaderEpoch leader_epoch;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.timestamp, Field("Timestamp"));
      v(m.offset, Field("Offset"));
      v(m.leader_epoch, Field("LeaderEpoch").since(4));
    }
  };

  struct TopicResponse {
    std::string name;
    std::vector<PartitionResponse> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<TopicResponse> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(2));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
