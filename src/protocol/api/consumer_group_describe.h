#pragma once

#include "protocol/field.h"

// The state and members of groups that use the consumer protocol (KIP-848).

namespace beck::protocol {

struct ConsumerGroupDescribeResponse;

struct ConsumerGroupDescribeRequest {
  static constexpr Schema schema{"ConsumerGroupDescribeRequest", 69, 0, 1, 0};
  using Response = ConsumerGroupDescribeResponse;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  static void fields(auto& m, auto& v) {
    v(m.group_ids, Field("GroupIds"));
    v(m.include_authorized_operations, Field("IncludeAuthorizedOperations"));
  }
};

struct ConsumerGroupDescribeResponse {
  static constexpr Schema schema{"ConsumerGroupDescribeResponse", 69, 0, 1, 0};

  struct TopicPartitions {
    Uuid topic_id;
    std::string topic_name;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Assignment {
    std::vector<TopicPartitions> topic_partitions;

    static void fields(auto& m, auto& v) { v(m.topic_partitions, Field("TopicPartitions")); }
  };

  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    std::optional<std::string> rack_id;
    int32_t member_epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topic_names;
    std::optional<std::string> subscribed_topic_regex;
    Assignment assignment;
    Assignment target_assignment;
    int8_t member_type = -1;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.instance_id, Field("InstanceId"));
      v(m.rack_id, Field("RackId"));
      v(m.member_epoch, Field("MemberEpoch"));
      v(m.client_id, Field("ClientId"));
      v(m.client_host, Field("ClientHost"));
      v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
      v(m.subscribed_topic_regex, Field("SubscribedTopicRegex"));
      v(m.assignment, Field("Assignment"));
      v(m.target_assignment, Field("TargetAssignment"));
      v(m.member_type, Field("MemberType").since(1));
    }
  };

  struct DescribedGroup {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    int32_t group_epoch = 0;
    int32_t assignment_epoch = 0;
    std::string assignor_name;
    std::vector<Member> members;
    int32_t authorized_operations = operations_omitted;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.group_id, Field("GroupId"));
      v(m.group_state, Field("GroupState"));
      v(m.group_epoch, Field("GroupEpoch"));
      v(m.assignment_epoch, Field("AssignmentEpoch"));
      v(m.assignor_name, Field("AssignorName"));
      v(m.members, Field("Members"));
      v(m.authorized_operations, Field("AuthorizedOperations"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DescribedGroup> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.groups, Field("Groups"));
  }
};

} // namespace beck::protocol
