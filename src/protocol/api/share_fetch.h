#pragma once

#include "protocol/api/share_parts.h"

// Locks records to a member of a share group and gives them, after taking its acknowledgements.

namespace beck::protocol {

struct ShareFetchResponse;

struct ShareFetchRequest {
  static constexpr Schema schema{"ShareFetchRequest", 78, 1, 2, 0};
  using Response = ShareFetchResponse;

  std::optional<std::string> group_id;
  std::optional<std::string> member_id = std::string();
  int32_t share_session_epoch = 0;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int32_t max_records = 0;
  int32_t batch_size = 0;
  int8_t share_acquire_mode = 0;
  bool is_renew_ack = false;
  std::vector<ShareTopic> topics;
  std::vector<PartitionsOfTopic> forgotten_topics_data;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
    v(m.share_session_epoch, Field("ShareSessionEpoch"));
    v(m.max_wait_ms, Field("MaxWaitMs"));
    v(m.min_bytes, Field("MinBytes"));
    v(m.max_bytes, Field("MaxBytes"));
    v(m.max_records, Field("MaxRecords"));
    v(m.batch_size, Field("BatchSize"));
    v(m.share_acquire_mode, Field("ShareAcquireMode").since(2));
    v(m.is_renew_ack, Field("IsRenewAck").since(2));
    v(m.topics, Field("Topics"));
    v(m.forgotten_topics_data, Field("ForgottenTopicsData"));
  }
};

struct ShareFetchResponse {
  static constexpr Schema schema{"ShareFetchResponse", 78, 1, 2, 0};

  struct AcquiredRecords {
    Offset first_offset{0};
    Offset last_offset{0};
    int16_t delivery_count = 0;

    static void fields(auto& m, auto& v) {
      v(m.first_offset, Field("FirstOffset"));
      v(m.last_offset, Field("LastOffset"));
      v(m.delivery_count, Field("DeliveryCount"));
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode acknowledge_error_code = ErrorCode::none;
    std::optional<std::string> acknowledge_error_message;
    ShareLeader current_leader;
    Records records;
    std::vector<AcquiredRecords> acquired_records;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.acknowledge_error_code, Field("AcknowledgeErrorCode"));
      v(m.acknowledge_error_message, Field("AcknowledgeErrorMessage"));
      v(m.current_leader, Field("CurrentLeader"));
      v(m.records, Field("Records"));
      v(m.acquired_records, Field("AcquiredRecords"));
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
    v(m.acquisition_lock_timeout_ms, Field("AcquisitionLockTimeoutMs"));
    v(m.responses, Field("Responses"));
    v(m.node_endpoints, Field("NodeEndpoints"));
  }
};

} // namespace beck::protocol
