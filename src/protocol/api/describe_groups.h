#pragma once

#include "protocol/field.h"

// The state and members of classic groups.

namespace beck::protocol {

struct DescribeGroupsResponse;

struct DescribeGroupsRequest {
  static constexpr Schema schema{"DescribeGroupsRequest", 15, 0, 6, 5};
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;

  static void fields(auto& m, auto& v) {
    v(m.groups, Field("Groups"));
    v(m.include_authorized_operations, Field("IncludeAuthorizedOperations").since(3));
  }
};

struct DescribeGroupsResponse {
  static constexpr Schema schema{"DescribeGroupsResponse", 15, 0, 6, 5};

  struct DescribedGroupMember {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    Bytes member_metadata;
    Bytes member_assignment;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.group_instance_id, Field("GroupInstanceId").since(4));
      v(m.client_id, Field("ClientId"));
      v(m.client_host, Field("ClientHost"));
      v(m.member_metadata, Field("MemberMetadata").binary());
      v(m.member_assignment, Field("MemberAssignment").binary());
    }
  };

  struct DescribedGroup {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    std::string protocol_type;
    std::string protocol_data;
    std::vector<DescribedGroupMember> members;
    int32_t authorized_operations = operations_omitted;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage").since(6));
      v(m.group_id, Field("GroupId"));
      v(m.group_state, Field("GroupState"));
      v(m.protocol_type, Field("ProtocolType"));
      v(m.protocol_data, Field("ProtocolData"));
      v(m.members, Field("Members"));
      v(m.authorized_operations, Field("AuthorizedOperations").since(3));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DescribedGroup> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.groups, Field("Groups"));
  }
};

} // namespace beck::protocol
