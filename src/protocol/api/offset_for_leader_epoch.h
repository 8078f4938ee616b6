#pragma once

#include "protocol/field.h"

// Where a leader epoch ended, by which a reader detects truncation (KIP-320).

namespace beck::protocol {

struct OffsetForLeaderEpochResponse;

struct OffsetForLeaderEpochRequest {
  static constexpr Schema schema{"OffsetForLeaderEpochRequest", 23, 2, 4, 4};
  using Response = OffsetForLeaderEpochResponse;

  struct OffsetForLeaderPartition {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    LeaderEpoch leader_epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.current_leader_epoch, Field("CurrentLeaderEpoch"));
      v(m.leader_epoch, Field("LeaderEpoch"));
    }
  };

  struct OffsetForLeaderTopic {
    std::string topic;
    std::vector<OffsetForLeaderPartition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  NodeId replica_id{-2};
  std::vector<OffsetForLeaderTopic> topics;

  static void fields(auto& m, auto& v) {
    v(m.replica_id, Field("ReplicaId").since(3));
    v(m.topics, Field("Topics"));
  }
};

struct OffsetForLeaderEpochResponse {
  static constexpr Schema schema{"OffsetForLeaderEpochResponse", 23, 2, 4, 4};

  struct EpochEndOffset {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition = 0;
    LeaderEpoch leader_epoch;
    Offset end_offset;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.partition, Field("Partition"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.end_offset, Field("EndOffset"));
    }
  };

  struct OffsetForLeaderTopicResult {
    std::string topic;
    std::vector<EpochEndOffset> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<OffsetForLeaderTopicResult> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
