#pragma once

#include "protocol/records/consumer_group_records.h"

// A member of a consumer group joins, stays, learns its partitions and leaves (KIP-848).

namespace beck::protocol {

struct ConsumerGroupHeartbeatResponse;

struct ConsumerGroupHeartbeatRequest {
  static constexpr Schema schema{"ConsumerGroupHeartbeatRequest", 68, 0, 1, 0};
  using Response = ConsumerGroupHeartbeatResponse;

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack_id;
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::vector<std::string>> subscribed_topic_names;
  std::optional<std::string> subscribed_topic_regex;
  std::optional<std::string> server_assignor;
  std::optional<std::vector<PartitionsOfTopic>> topic_partitions;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.instance_id, Field("InstanceId"));
    v(m.rack_id, Field("RackId"));
    v(m.rebalance_timeout_ms, Field("RebalanceTimeoutMs"));
    v(m.subscribed_topic_names, Field("SubscribedTopicNames"));
    v(m.subscribed_topic_regex, Field("SubscribedTopicRegex").since(1));
    v(m.server_assignor, Field("ServerAssignor"));
    v(m.topic_partitions, Field("TopicPartitions"));
  }
};

struct ConsumerGroupHeartbeatResponse {
  static constexpr Schema schema{"ConsumerGroupHeartbeatResponse", 68, 0, 1, 0};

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
