#pragma once

#include "protocol/field.h"

// Appends one batch to each of some partitions.

namespace beck::protocol {

struct ProduceResponse;

struct ProduceRequest {
  static constexpr Schema schema{"ProduceRequest", 0, 3, 13, 9};
  using Response = ProduceResponse;

  struct PartitionProduceData {
    int32_t index = 0;
    Records records;

    static void fields(auto& m, auto& v) {
      v(m.index, Field("Index"));
      v(m.records, Field("Records"));
    }
  };

  struct TopicProduceData {
    std::string name;
    Uuid topic_id;
    std::vector<PartitionProduceData> partition_data;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(12));
      v(m.topic_id, Field("TopicId").since(13));
      v(m.partition_data, Field("PartitionData"));
    }
  };

  std::optional<std::string> transactional_id;
  int16_t acks = 0;
  int32_t timeout_ms = 0;
  std::vector<TopicProduceData> topic_data;

  static void fields(auto& m, auto& v) {
    v(m.transactional_id, Field("TransactionalId"));
    v(m.acks, Field("Acks"));
    v(m.timeout_ms, Field("TimeoutMs"));
    v(m.topic_data, Field("TopicData"));
  }
};

struct ProduceResponse {
  static constexpr Schema schema{"ProduceResponse", 0, 3, 13, 9};

  struct BatchIndexAndErrorMessage {
    int32_t batch_index = 0;
    std::optional<std::string> batch_index_error_message;

    static void fields(auto& m, auto& v) {
      v(m.batch_index, Field("BatchIndex"));
      v(m.batch_index_error_message, Field("BatchIndexErrorMessage"));
    }
  };

  struct LeaderIdAndEpoch {
    NodeId leader_id;
    LeaderEpoch leader_epoch;

    static void fields(auto& m, auto& v) {
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
    }
    bool operator==(const LeaderIdAndEpoch&) const = default;
  };

  struct PartitionProduceResponse {
    int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset base_offset{0};
    int64_t log_append_time_ms = -1;
    Offset log_start_offset;
    std::vector<BatchIndexAndErrorMessage> record_errors;
    std::optional<std::string> error_message;
    LeaderIdAndEpoch current_leader;

    static void fields(auto& m, auto& v) {
      v(m.index, Field("Index"));
      v(m.error_code, Field("ErrorCode"));
      v(m.base_offset, Field("BaseOffset"));
      v(m.log_append_time_ms, Field("LogAppendTimeMs"));
      v(m.log_start_offset, Field("LogStartOffset").since(5));
      v(m.record_errors, Field("RecordErrors").since(8));
      v(m.error_message, Field("ErrorMessage").since(8));
      v(m.current_leader, Field("CurrentLeader").since(10).tagged(0));
    }
  };

  struct TopicProduceResponse {
    std::string name;
    Uuid topic_id;
    std::vector<PartitionProduceResponse> partition_responses;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").until(12));
      v(m.topic_id, Field("TopicId").since(13));
      v(m.partition_responses, Field("PartitionResponses"));
    }
  };

  struct NodeEndpoint {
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

  std::vector<TopicProduceResponse> responses;
  int32_t throttle_time_ms = 0;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.responses, Field("Responses"));
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.node_endpoints, Field("NodeEndpoints").since(10).tagged(0));
  }
};

} // namespace beck::protocol
