#pragma once

#include "protocol/api/transaction_parts.h"

// Stores a group's positions, to count once a transaction commits.

namespace beck::protocol {

struct TxnOffsetCommitResponse;

struct TxnOffsetCommitRequest {
  static constexpr Schema schema{"TxnOffsetCommitRequest", 28, 0, 5, 3};
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    int32_t partition_index = 0;
    Offset committed_offset{0};
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> committed_metadata = std::string();

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.committed_offset, Field("CommittedOffset"));
      v(m.committed_leader_epoch, Field("CommittedLeaderEpoch").since(2));
      v(m.committed_metadata, Field("CommittedMetadata"));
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

  std::string transactional_id;
  std::string group_id;
  ProducerId producer_id{0};
  ProducerEpoch producer_epoch{0};
  int32_t generation_id = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.transactional_id, Field("TransactionalId"));
    v(m.group_id, Field("GroupId"));
    v(m.producer_id, Field("ProducerId"));
    v(m.producer_epoch, Field("ProducerEpoch"));
    v(m.generation_id, Field("GenerationId").since(3));
    v(m.member_id, Field("MemberId").since(3));
    v(m.group_instance_id, Field("GroupInstanceId").since(3));
    v(m.topics, Field("Topics"));
  }
};

struct TxnOffsetCommitResponse {
  static constexpr Schema schema{"TxnOffsetCommitResponse", 28, 0, 5, 3};

  int32_t throttle_time_ms = 0;
  std::vector<TopicOutcomes> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
