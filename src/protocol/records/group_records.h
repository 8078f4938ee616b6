#pragma once

#include "protocol/field.h"

// The records of __consumer_offsets for offsets and classic groups. A key starts with its
// schema's key as two bytes, and a value with its version.

namespace beck::protocol {

struct LegacyOffsetCommitKey {
  static constexpr Schema schema{"LegacyOffsetCommitKey", 0, 0, 0, never};

  std::string group;
  std::string topic;
  int32_t partition = 0;

  static void fields(auto& m, auto& v) {
    v(m.group, Field("Group"));
    v(m.topic, Field("Topic"));
    v(m.partition, Field("Partition"));
  }
};

struct OffsetCommitKey {
  static constexpr Schema schema{"OffsetCommitKey", 1, 0, 0, never};

  std::string group;
  std::string topic;
  int32_t partition = 0;

  static void fields(auto& m, auto& v) {
    v(m.group, Field("Group"));
    v(m.topic, Field("Topic"));
    v(m.partition, Field("Partition"));
  }
};

struct OffsetCommitValue {
  static constexpr Schema schema{"OffsetCommitValue", 1, 0, 4, 4};

  Offset offset{0};
  LeaderEpoch leader_epoch;
  std::string metadata;
  int64_t commit_timestamp = 0;
  int64_t expire_timestamp = -1;
  Uuid topic_id;

  static void fields(auto& m, auto& v) {
    v(m.offset, Field("Offset"));
    v(m.leader_epoch, Field("LeaderEpoch").since(3));
    v(m.metadata, Field("Metadata"));
    v(m.commit_timestamp, Field("CommitTimestamp"));
    v(m.expire_timestamp, Field("ExpireTimestamp").since(1).until(1));
    v(m.topic_id, Field("TopicId").since(4).tagged(0));
  }
};

struct GroupMetadataKey {
  static constexpr Schema schema{"GroupMetadataKey", 2, 0, 0, never};

  std::string group;

  static void fields(auto& m, auto& v) { v(m.group, Field("Group")); }
};

struct GroupMetadataValue {
  static constexpr Schema schema{"GroupMetadataValue", 2, 0, 4, 4};

  struct MemberMetadata {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    int32_t rebalance_timeout = -1;
    int32_t session_timeout = 0;
    Bytes subscription;
    Bytes assignment;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.group_instance_id, Field("GroupInstanceId").since(3));
      v(m.client_id, Field("ClientId"));
      v(m.client_host, Field("ClientHost"));
      v(m.rebalance_timeout, Field("RebalanceTimeout").since(1));
      v(m.session_timeout, Field("SessionTimeout"));
      v(m.subscription, Field("Subscription").binary());
      v(m.assignment, Field("Assignment").binary());
    }
  };

  std::string protocol_type;
  int32_t generation = 0;
  std::optional<std::string> protocol = std::string();
  std::optional<std::string> leader = std::string();
  int64_t current_state_timestamp = -1;
  std::vector<MemberMetadata> members;

  static void fields(auto& m, auto& v) {
    v(m.protocol_type, Field("ProtocolType"));
    v(m.generation, Field("Generation"));
    v(m.protocol, Field("Protocol"));
    v(m.leader, Field("Leader"));
    v(m.current_state_timestamp, Field("CurrentStateTimestamp").since(2));
    v(m.members, Field("Members"));
  }
};

} // namespace beck::protocol
