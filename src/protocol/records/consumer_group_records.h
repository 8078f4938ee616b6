#pragma once

#include "protocol/field.h"

// The records of __consumer_offsets for groups of the consumer protocol (KIP-848), and the parts
// that share and streams groups have in common with them.

namespace beck::protocol {

struct GroupKey {
  std::string group_id;

  static void fields(auto& m, auto& v) { v(m.group_id, Field("GroupId")); }
};

struct MemberKey {
  std::string group_id;
  std::string member_id;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
  }
};

struct PartitionsOfTopic {
  Uuid topic_id;
  std::vector<int32_t> partitions;

  static void fields(auto& m, auto& v) {
    v(m.topic_id, Field("TopicId"));
    v(m.partitions, Field("Partitions"));
  }
};

struct TargetAssignmentMetadata {
  int32_t assignment_epoch = 0;
  int64_t assignment_timestamp = 0;

  static void fields(auto& m, auto& v) {
    v(m.assignment_epoch, Field("AssignmentEpoch"));
    v(m.assignment_timestamp, Field("AssignmentTimestamp").tagged(0));
  }
};

struct TargetAssignment {
  std::vector<PartitionsOfTopic> topic_partitions;

  static void fields(auto& m, auto& v) { v(m.topic_partitions, Field("TopicPartitions")); }
};

struct ConsumerGroupMetadataKey : GroupKey {
  static constexpr Schema schema{"ConsumerGroupMetadataKey", 3, 0, 0, never};
};

struct ConsumerGroupMetadataValue {
  static constexpr Schema schema{"ConsumerGroupMetadataValue", 3, 0, 0, 0};

  int32_t epoch = 0;
  int64_t metadata_hash = 0;

  static void fields(auto& m, auto& v) {
    v(m.epoch, Field("Epoch"));
    v(m.metadata_hash, Field("MetadataHash").tagged(0));
  }
};

struct ConsumerGroupPartitionMetadataKey : GroupKey {
  static constexpr Schema schema{"ConsumerGroupPartitionMetadataKey", 4, 0, 0, never};
};

struct ConsumerGroupPartitionMetadataValue {
  static constexpr Schema schema{"ConsumerGroupPartitionMetadataValue", 4, 0, 0, 0};

  struct PartitionMetadata {
    int32_t partition = 0;
    std::vector<std::string> racks;

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.racks, Field("Racks"));
    }
  };

  struct TopicMetadata {
    Uuid topic_id;
    std::string topic_name;
    int32_t num_partitions = 0;
    std::vector<PartitionMetadata> partition_metadata;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.topic_name, Field("TopicName"));
      v(m.num_partitions, Field("NumPartitions"));
      v(m.partition_metadata, Field("PartitionMetadata"));
    }
  };

  std::vector<TopicMetadata> topics;

  static void fields(auto& m, auto& v) { v(m.topics, Field("Topics")); }
};

struct ConsumerGroupMemberMetadataKey : MemberKey {
  static constexpr Schema schema{"ConsumerGroupMemberMetadataKey", 5, 0, 0, never};
};

struct ConsumerGroupMemberMetadataValue {
  static constexpr Schema schema{"ConsumerGroupMemberMetadataValue", 5, 0, 0, 0};

  struct ClassicProtocol {
    std::string name;
    Bytes metadata;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.metadata, Field("Metadata").binary());
    }
    bool operator==(const ClassicProtocol&) const = default;
  };

  struct ClassicMemberMetadata {
    int32_t session_timeout_ms = 0;
    std::vector<ClassicProtocol> supported_protocols;

    static void fields(auto& m, auto& v) {
      v(m.session_timeout_ms, Field("SessionTimeoutMs"));
      v(m.supported_protocols, Field("SupportedProtocols"));
    }
    bool operator==(const ClassicMemberMetadata&) const = default;
  };

  std::optional<std::string> instance_id = std::string();
  std::optional<std::string> rack_id = std::string();
  std::string client_id;
  std::string client_host;
  std::vector<std::string> subscribed_topic_names;
  std::optional<std::string> subscribed_topic_regex = std::string();
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::string> server_assignor = std::string();
  std::optional<ClassicMemberMetadata> classic_member_metadata = ClassicMemberMetadata();

  static void fields(auto& m, auto& v) {
    v(m.instance_id, Field("InstanceId"));
    v(m.rack_id, Field("RackId"));
    v(m.client_id, Field("ClientId"));
    v(m.client_host, Field("ClientHost"));
    v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
    v(m.subscribed_topic_regex, Field("SubscribedTopicRegex"));
    v(m.rebalance_timeout_ms, Field("RebalanceTimeoutMs"));
    v(m.server_assignor, Field("ServerAssignor"));
    v(m.classic_member_metadata, Field("ClassicMemberMetadata").tagged(0));
  }
};

struct ConsumerGroupTargetAssignmentMetadataKey : GroupKey {
  static constexpr Schema schema{"ConsumerGroupTargetAssignmentMetadataKey", 6, 0, 0, never};
};

struct ConsumerGroupTargetAssignmentMetadataValue : TargetAssignmentMetadata {
  static constexpr Schema schema{"ConsumerGroupTargetAssignmentMetadataValue", 6, 0, 0, 0};
};

struct ConsumerGroupTargetAssignmentMemberKey : MemberKey {
  static constexpr Schema schema{"ConsumerGroupTargetAssignmentMemberKey", 7, 0, 0, never};
};

struct ConsumerGroupTargetAssignmentMemberValue : TargetAssignment {
  static constexpr Schema schema{"ConsumerGroupTargetAssignmentMemberValue", 7, 0, 0, 0};
};

struct ConsumerGroupCurrentMemberAssignmentKey : MemberKey {
  static constexpr Schema schema{"ConsumerGroupCurrentMemberAssignmentKey", 8, 0, 0, never};
};

struct ConsumerGroupCurrentMemberAssignmentValue {
  static constexpr Schema schema{"ConsumerGroupCurrentMemberAssignmentValue", 8, 0, 0, 0};

  struct TopicPartitions {
    Uuid topic_id;
    std::vector<int32_t> partitions;
    std::optional<std::vector<int32_t>> assignment_epochs = std::vector<int32_t>();

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
      v(m.assignment_epochs, Field("AssignmentEpochs").tagged(0));
    }
  };

  int32_t member_epoch = 0;
  int32_t previous_member_epoch = 0;
  int8_t state = 0;
  std::vector<TopicPartitions> assigned_partitions;
  std::vector<TopicPartitions> partitions_pending_revocation;

  static void fields(auto& m, auto& v) {
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.previous_member_epoch, Field("PreviousMemberEpoch"));
    v(m.state, Field("State"));
    v(m.assigned_partitions, Field("AssignedPartitions"));
    v(m.partitions_pending_revocation, Field("PartitionsPendingRevocation"));
  }
};

struct ConsumerGroupRegularExpressionKey {
  static constexpr Schema schema{"ConsumerGroupRegularExpressionKey", 16, 0, 0, never};

  std::string group_id;
  std::string regular_expression;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.regular_expression, Field("RegularExpression"));
  }
};

struct ConsumerGroupRegularExpressionValue {
  static constexpr Schema schema{"ConsumerGroupRegularExpressionValue", 16, 0, 0, 0};

  std::vector<std::string> topics;
  int64_t version = 0;
  int64_t timestamp = 0;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.version, Field("Version"));
    v(m.timestamp, Field("Timestamp"));
  }
};

} // namespace beck::protocol
