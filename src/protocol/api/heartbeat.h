#pragma once

#include "protocol/field.h"

// Keeps a member of a classic group alive, and tells it of a rebalance.

namespace beck::protocol {

struct HeartbeatResponse;

struct HeartbeatRequest {
  static constexpr Schema schema{"HeartbeatRequest", 12, 0, 4, 4};
  using Response = HeartbeatResponse;

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.generation_id, Field("GenerationId"));
    v(m.member_id, Field("MemberId"));
    v(m.group_instance_id, Field("GroupInstanceId").since(3));
  }
};

struct HeartbeatResponse {
  static constexpr Schema schema{"HeartbeatResponse", 12, 0, 4, 4};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(1));
    v(m.error_code, Field("ErrorCode"));
  }
};

} // namespace beck::protocol
