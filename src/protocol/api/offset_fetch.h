#pragma once

#include "protocol/field.h"

// Reads groups' stored positions.

namespace beck::protocol {

struct OffsetFetchResponse;

struct OffsetFetchRequest {
  static constexpr Schema schema{"OffsetFetchRequest", 9, 1, 10, 6};
  using Response = OffsetFetchResponse;

  struct Topic {
    std::string name;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partition_indexes, Field("PartitionIndexes"));
    }
  };

  struct Topics {
    std::string name;
    Uuid topic_id;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(9));
      v(m.topic_id, Field("TopicId").since(10));
      v(m.partition_indexes, Field("PartitionIndexes"));
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::string> member_id;
    int32_t member_epoch = -1;
    std::optional<std::vector<Topics>> topics = std::vector<Topics>();

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.member_id, Field("MemberId").since(9));
      v(m.member_epoch, Field("MemberEpoch").since(9));
      v(m.topics, Field("Topics"));
    }
  };

  std::string group_id;
  std::optional<std::vector<Topic>> topics = std::vector<Topic>();
  std::vector<Group> groups;
  bool require_stable = false;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId").until(7));
    v(m.topics, Field("Topics").until(7).nullable_since(2));
    v(m.groups, Field("Groups").since(8));
    v(m.require_stable, Field("RequireStable").since(7));
  }
};

struct OffsetFetchResponse {
  static constexpr Schema schema{"OffsetFetchResponse", 9, 1, 10, 6};

  struct Partition {
    int32_t partition_index = 0;
    Offset committed_offset{0};
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> metadata = std::string();
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.committed_offset, Field("CommittedOffset"));
      v(m.committed_leader_epoch, Field("CommittedLeaderEpoch").since(5));
      v(m.metadata, Field("Metadata"));
      v(m.error_code, Field("ErrorCode"));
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

  struct Partitions {
    int32_t partition_index = 0;
    Offset committed_offset{0};
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> metadata = std::string();
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.committed_offset, Field("CommittedOffset"));
      v(m.committed_leader_epoch, Field("CommittedLeaderEpoch"));
      v(m.metadata, Field("Metadata"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  struct Topics {
    std::string name;
    Uuid topic_id;
    std::vector<Partitions> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(9));
      v(m.topic_id, Field("TopicId").since(10));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Group {
    std::string group_id;
    std::vector<Topics> topics;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.topics, Field("Topics"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(3));
    v(m.topics, Field("Topics").until(7));
    v(m.error_code, Field("ErrorCode").since(2).until(7));
    v(m.groups, Field("Groups").since(8));
  }
};

} // namespace beck::protocol
