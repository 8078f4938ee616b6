#pragma once

#include "protocol/api/share_parts.h"

// Accepts, releases, rejects or renews locked records.

namespace beck::protocol {

struct ShareAcknowledgeResponse;

struct ShareAcknowledgeRequest {
  static constexpr Schema schema{"ShareAcknowledgeRequest", 79, 1, 2, 0};
  using Response = ShareAcknowledgeResponse;

  std::optional<std::string> group_id;
  std::optional<std::string> member_id = std::string();
  int32_t share_session_epoch = 0;
  bool is_renew_ack = false;
  std::vector<ShareTopic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
    v(m.share_session_epoch, Field("ShareSessionEpoch"));
    v(m.is_renew_ack, Field("IsRenewAck").since(2));
    v(m.topics, Field("Topics"));
  }
};

struct ShareAcknowledgeResponse {
  static constexpr Schema schema{"ShareAcknowledgeResponse", 79, 1, 2, 0};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ShareLeader current_leader;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.current_leader, Field("CurrentLeader"));
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int32_t acquisition_lock_timeout_ms = 0;
  std::vector<Topic> responses;
  std::vector<ShareEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.acquisition_lock_timeout_ms, Field("AcquisitionLockTimeoutMs").since(2));
    v(m.responses, Field("Responses"));
    v(m.node_endpoints, Field("NodeEndpoints"));
  }
};

} // namespace beck::protocol
