#pragma once

#include "protocol/api/consumer_group_describe.h"

// The state and members of share groups.

namespace beck::protocol {

struct ShareGroupDescribeResponse;

struct ShareGroupDescribeRequest {
  static constexpr Schema schema{"ShareGroupDescribeRequest", 77, 1, 1, 0};
  using Response = ShareGroupDescribeResponse;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  static void fields(auto& m, auto& v) {
    v(m.group_ids, Field("GroupIds"));
    v(m.include_authorized_operations, Field("IncludeAuthorizedOperations"));
  }
};

struct ShareGroupDescribeResponse {
  static constexpr Schema schema{"ShareGroupDescribeResponse", 77, 1, 1, 0};

  struct Member {
    std::string member_id;
    std::optional<std::string> rack_id;
    int32_t member_epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topic_names;
    ConsumerGroupDescribeResponse::Assignment assignment;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.rack_id, Field("RackId"));
      v(m.member_epoch, Field("MemberEpoch"));
      v(m.client_id, Field("ClientId"));
      v(m.client_host, Field("ClientHost"));
      v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
      v(m.assignment, Field("Assignment"));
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
