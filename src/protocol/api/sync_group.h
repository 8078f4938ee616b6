#pragma once

#include "protocol/field.h"

// The second round of a classic group's rebalance, which hands out the leader's assignment.

namespace beck::protocol {

struct SyncGroupResponse;

struct SyncGroupRequest {
  static constexpr Schema schema{"SyncGroupRequest", 14, 0, 5, 4};
  using Response = SyncGroupResponse;

  struct Assignment {
    std::string member_id;
    Bytes assignment;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.assignment, Field("Assignment").binary());
    }
  };

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  std::vector<Assignment> assignments;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.generation_id, Field("GenerationId"));
    v(m.member_id, Field("MemberId"));
    v(m.group_instance_id, Field("GroupInstanceId").since(3));
    v(m.protocol_type, Field("ProtocolType").since(5));
    v(m.protocol_name, Field("ProtocolName").since(5));
    v(m.assignments, Field("Assignments"));
  }
};

struct SyncGroupResponse {
  static constexpr Schema schema{"SyncGroupResponse", 14, 0, 5, 4};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  Bytes assignment;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.error_code, Field("ErrorCode"));
    v(m.protocol_type, Field("ProtocolType").since(5));
    v(m.protocol_name, Field("ProtocolName").since(5));
    v(m.assignment, Field("Assignment").binary());
  }
};

} // namespace beck::protocol
