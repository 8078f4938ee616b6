#pragma once

#include "protocol/records/consumer_group_records.h"

// The records of __consumer_offsets for share groups (KIP-932).

namespace beck::protocol {

struct ShareGroupMemberMetadataKey : MemberKey {
  static constexpr Schema schema{"ShareGroupMemberMetadataKey", 10, 0, 0, never};
};

struct ShareGroupMemberMetadataValue {
  static constexpr Schema schema{"ShareGroupMemberMetadataValue", 10, 0, 0, 0};

  std::optional<std::string> rack_id = std::string();
  std::string client_id;
  std::string client_host;
  std::vector<std::string> subscribed_topic_names;

  static void fields(auto& m, auto& v) {
    v(m.rack_id, Field("RackId"));
    v(m.client_id, Field("ClientId"));
    v(m.client_host, Field("ClientHost"));
    v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
  }
};

struct ShareGroupMetadataKey : GroupKey {
  static constexpr Schema schema{"ShareGroupMetadataKey", 11, 0, 0, never};
};

struct ShareGroupMetadataValue {
  static constexpr Schema schema{"ShareGroupMetadataValue", 11, 0, 0, 0};

  int32_t epoch = 0;
  int64_t metadata_hash = 0;

  static void fields(auto& m, auto& v) {
    v(m.epoch, Field("Epoch"));
    v(m.metadata_hash, Field("MetadataHash"));
  }
};

struct ShareGroupTargetAssignmentMetadataKey : GroupKey {
  static constexpr Schema schema{"ShareGroupTargetAssignmentMetadataKey", 12, 0, 0, never};
};

struct ShareGroupTargetAssignmentMetadataValue : TargetAssignmentMetadata {
  static constexpr Schema schema{"ShareGroupTargetAssignmentMetadataValue", 12, 0, 0, 0};
};

struct ShareGroupTargetAssignmentMemberKey : MemberKey {
  static constexpr Schema schema{"ShareGroupTargetAssignmentMemberKey", 13, 0, 0, never};
};

struct ShareGroupTargetAssignmentMemberValue : TargetAssignment {
  static constexpr Schema schema{"ShareGroupTargetAssignmentMemberValue", 13, 0, 0, 0};
};

struct ShareGroupCurrentMemberAssignmentKey : MemberKey {
  static constexpr Schema schema{"ShareGroupCurrentMemberAssignmentKey", 14, 0, 0, never};
};

struct ShareGroupCurrentMemberAssignmentValue {
  static constexpr Schema schema{"ShareGroupCurrentMemberAssignmentValue", 14, 0, 0, 0};

  int32_t member_epoch = 0;
  int32_t previous_member_epoch = 0;
  int8_t state = 0;
  std::vector<PartitionsOfTopic> assigned_partitions;

  static void fields(auto& m, auto& v) {
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.previous_member_epoch, Field("PreviousMemberEpoch"));
    v(m.state, Field("State"));
    v(m.assigned_partitions, Field("AssignedPartitions"));
  }
};

struct ShareGroupStatePartitionMetadataKey : GroupKey {
  static constexpr Schema schema{"ShareGroupStatePartitionMetadataKey", 15, 0, 0, never};
};

struct ShareGroupStatePartitionMetadataValue {
  static constexpr Schema schema{"ShareGroupStatePartitionMetadataValue", 15, 0, 0, 0};

  struct TopicPartitionsInfo {
    Uuid topic_id;
    std::string topic_name;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct TopicInfo {
    Uuid topic_id;
    std::string topic_name;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.topic_name, Field("TopicName"));
    }
  };

  std::vector<TopicPartitionsInfo> initializing_topics;
  std::vector<TopicPartitionsInfo> initialized_topics;
  std::vector<TopicInfo> deleting_topics;

  static void fields(auto& m, auto& v) {
    v(m.initializing_topics, Field("InitializingTopics"));
    v(m.initialized_topics, Field("InitializedTopics"));
    v(m.deleting_topics, Field("DeletingTopics"));
  }
};

} // namespace beck::protocol
