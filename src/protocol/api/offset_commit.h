#pragma once

#include "protocol/field.h"

// Stores a group's positions.

namespace beck::protocol {

struct OffsetCommitResponse;

struct OffsetCommitRequest {
  static constexpr Schema schema{"OffsetCommitRequest", 8, 2, 10, 8};
  using Response = OffsetCommitResponse;

  struct Partition {
    int32_t partition_index = 0;
    Offset committed_offset{0};
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> committed_metadata = std::string();

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.committed_offset, Field("CommittedOffset"));
      v(m.committed_leader_epoch, Field("CommittedLeaderEpoch").since(6));
      v(m.committed_metadata, Field("CommittedMetadata"));
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(9));
      v(m.topic_id, Field("TopicId").since(10));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::string group_id;
  int32_t generation_id_or_member_epoch = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  int64_t retention_time_ms = -1;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.generation_id_or_member_epoch, Field("GenerationIdOrMemberEpoch"));
    v(m.member_id, Field("MemberId"));
    v(m.group_instance_id, Field("GroupInstanceId").since(7));
    v(m.retention_time_ms, Field("RetentionTimeMs").until(4));
    v(m.topics, Field("Topics"));
  }
};

struct OffsetCommitResponse {
  static constexpr Schema schema{"OffsetCommitResponse", 8, 2, 10, 8};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(9));
      v(m.topic_id, Field("TopicId").since(10));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(3));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
