#pragma once

#include "protocol/records/consumer_group_records.h"

// A member of a share group joins, stays, learns its partitions and leaves (KIP-932).

namespace beck::protocol {

struct ShareGroupHeartbeatResponse;

struct ShareGroupHeartbeatRequest {
  static constexpr Schema schema{"ShareGroupHeartbeatRequest", 76, 1, 1, 0};
  using Response = ShareGroupHeartbeatResponse;

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  std::optional<std::string> rack_id;
  std::optional<std::vector<std::string>> subscribed_topic_names;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.rack_id, Field("RackId"));
    v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
  }
};

struct ShareGroupHeartbeatResponse {
  static constexpr Schema schema{"ShareGroupHeartbeatResponse", 76, 1, 1, 0};

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::string> member_id;
  int32_t member_epoch = 0;
  int32_t heartbeat_interval_ms = 0;
  std::optional<TargetAssignment> assignment;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.member_id, Field("MemberId"));
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.heartbeat_interval_ms, Field("HeartbeatIntervalMs"));
    v(m.assignment, Field("Assignment"));
  }
};

} // namespace beck::protocol
