#pragma once

#include "protocol/field.h"

// Removes members from a classic group.

namespace beck::protocol {

struct LeaveGroupResponse;

struct LeaveGroupRequest {
  static constexpr Schema schema{"LeaveGroupRequest", 13, 0, 5, 4};
  using Response = LeaveGroupResponse;

  struct MemberIdentity {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::optional<std::string> reason;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.group_instance_id, Field("GroupInstanceId"));
      v(m.reason, Field("Reason").since(5));
    }
  };

  std::string group_id;
  std::string member_id;
  std::vector<MemberIdentity> members;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId").until(2));
    v(m.members, Field("Members").since(3));
  }
};

struct LeaveGroupResponse {
  static constexpr Schema schema{"LeaveGroupResponse", 13, 0, 5, 4};

  struct MemberResponse {
    std::string member_id;
    std::optional<std::string> group_instance_id = std::string();
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.group_instance_id, Field("GroupInstanceId"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<MemberResponse> members;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.error_code, Field("ErrorCode"));
    v(m.members, Field("Members").since(3));
  }
};

} // namespace beck::protocol
