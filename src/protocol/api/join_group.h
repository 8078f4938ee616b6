#pragma once

#include "protocol/field.h"

// The first round of a classic group's rebalance, which gathers the members.

namespace beck::protocol {

struct JoinGroupResponse;

struct JoinGroupRequest {
  static constexpr Schema schema{"JoinGroupRequest", 11, 0, 9, 6};
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;
    Bytes metadata;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.metadata, Field("Metadata").binary());
    }
  };

  std::string group_id;
  int32_t session_timeout_ms = 0;
  int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::string protocol_type;
  std::vector<Protocol> protocols;
  std::optional<std::string> reason;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.session_timeout_ms, Field("SessionTimeoutMs"));
    v(m.rebalance_timeout_ms, Field("RebalanceTimeoutMs").since(1));
    v(m.member_id, Field("MemberId"));
    v(m.group_instance_id, Field("GroupInstanceId").since(5));
    v(m.protocol_type, Field("ProtocolType"));
    v(m.protocols, Field("Protocols"));
    v(m.reason, Field("Reason").since(8));
  }
};

struct JoinGroupResponse {
  static constexpr Schema schema{"JoinGroupResponse", 11, 0, 9, 6};

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    Bytes metadata;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.group_instance_id, Field("GroupInstanceId").since(5));
      v(m.metadata, Field("Metadata").binary());
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t generation_id = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name = std::string();
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs").since(2));
    v(m.error_code, Field("ErrorCode"));
    v(m.generation_id, Field("GenerationId"));
    v(m.protocol_type, Field("ProtocolType").since(7));
    v(m.protocol_name, Field("ProtocolName").nullable_since(7));
    v(m.leader, Field("Leader"));
    v(m.skip_assignment, Field("SkipAssignment").since(9));
    v(m.member_id, Field("MemberId"));
    v(m.members, Field("Members"));
  }
};

} // namespace beck::protocol
