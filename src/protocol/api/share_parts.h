#pragma once

#include "protocol/records/consumer_group_records.h"

// What several of the share groups' messages have in common.

namespace beck::protocol {

namespace acknowledge_type {
/// The offset holds no record.
constexpr int8_t gap = 0;
constexpr int8_t accept = 1;
constexpr int8_t release = 2;
constexpr int8_t reject = 3;
constexpr int8_t renew = 4;
} // namespace acknowledge_type

namespace delivery_state {
constexpr int8_t available = 0;
/// Never stored.
constexpr int8_t acquired = 1;
constexpr int8_t acknowledged = 2;
constexpr int8_t archived = 4;
} // namespace delivery_state

namespace acquire_mode {
constexpr int8_t batch_optimized = 0;
constexpr int8_t record_limit = 1;
} // namespace acquire_mode

namespace share_session_epoch {
constexpr int32_t open = 0;
constexpr int32_t close = -1;
} // namespace share_session_epoch

/// With one type for all of its offsets, or one for each.
struct AcknowledgementBatch {
  Offset first_offset{0};
  Offset last_offset{0};
  std::vector<int8_t> acknowledge_types;

  static void fields(auto& m, auto& v) {
    v(m.first_offset, Field("FirstOffset"));
    v(m.last_offset, Field("LastOffset"));
    v(m.acknowledge_types, Field("AcknowledgeTypes"));
  }
};

struct ShareTopicPartition {
  int32_t partition_index = 0;
  std::vector<AcknowledgementBatch> acknowledgement_batches;

  static void fields(auto& m, auto& v) {
    v(m.partition_index, Field("PartitionIndex"));
    v(m.acknowledgement_batches, Field("AcknowledgementBatches"));
  }
};

struct ShareTopic {
  Uuid topic_id;
  std::vector<ShareTopicPartition> partitions;

  static void fields(auto& m, auto& v) {
    v(m.topic_id, Field("TopicId"));
    v(m.partitions, Field("Partitions"));
  }
};

struct ShareLeader {
  NodeId leader_id{0};
  LeaderEpoch leader_epoch{0};

  static void fields(auto& m, auto& v) {
    v(m.leader_id, Field("LeaderId"));
    v(m.leader_epoch, Field("LeaderEpoch"));
  }
};

struct ShareEndpoint {
  NodeId node_id{0};
  std::string host;
  int32_t port = 0;
  std::optional<std::string> rack;

  static void fields(auto& m, auto& v) {
    v(m.node_id, Field("NodeId"));
    v(m.host, Field("Host"));
    v(m.port, Field("Port"));
    v(m.rack, Field("Rack"));
  }
};

struct StateBatch {
  Offset first_offset{0};
  Offset last_offset{0};
  int8_t delivery_state = 0;
  int16_t delivery_count = 0;

  static void fields(auto& m, auto& v) {
    v(m.first_offset, Field("FirstOffset"));
    v(m.last_offset, Field("LastOffset"));
    v(m.delivery_state, Field("DeliveryState"));
    v(m.delivery_count, Field("DeliveryCount"));
  }
};

struct ShareStateOutcome {
  int32_t partition = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;

  static void fields(auto& m, auto& v) {
    v(m.partition, Field("Partition"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
  }
};

struct ShareStateOutcomes {
  Uuid topic_id;
  std::vector<ShareStateOutcome> partitions;

  static void fields(auto& m, auto& v) {
    v(m.topic_id, Field("TopicId"));
    v(m.partitions, Field("Partitions"));
  }
};

} // namespace beck::protocol
