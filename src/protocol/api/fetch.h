#pragma once

#include "protocol/field.h"

// Reads batches, and may wait for them.

namespace beck::protocol {

struct FetchResponse;

struct FetchRequest {
  static constexpr Schema schema{"FetchRequest", 1, 4, 18, 12};
  using Response = FetchResponse;

  struct ReplicaState {
    NodeId replica_id;
    BrokerEpoch replica_epoch;

    static void fields(auto& m, auto& v) {
      v(m.replica_id, Field("ReplicaId"));
      v(m.replica_epoch, Field("ReplicaEpoch"));
    }
    bool operator==(const ReplicaState&) const = default;
  };

  struct Partition {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    Offset fetch_offset{0};
    LeaderEpoch last_fetched_epoch;
    Offset log_start_offset;
    int32_t partition_max_bytes = 0;
    Uuid replica_directory_id;
    Offset high_watermark{INT64_MAX};

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.current_leader_epoch, Field("CurrentLeaderEpoch").since(9));
      v(m.fetch_offset, Field("FetchOffset"));
      v(m.last_fetched_epoch, Field("LastFetchedEpoch").since(12));
      v(m.log_start_offset, Field("LogStartOffset").since(5));
      v(m.partition_max_bytes, Field("PartitionMaxBytes"));
      v(m.replica_directory_id, Field("ReplicaDirectoryId").since(17).tagged(0));
      v(m.high_watermark, Field("HighWatermark").since(18).tagged(1));
    }
  };

  struct Topic {
    std::string topic;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic").until(12));
      v(m.topic_id, Field("TopicId").since(13));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct ForgottenTopic {
    std::string topic;
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic").until(12));
      v(m.topic_id, Field("TopicId").since(13));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::optional<std::string> cluster_id;
  NodeId replica_id;
  ReplicaState replica_state;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int8_t isolation_level = 0;
  int32_t session_id = 0;
  int32_t session_epoch = -1;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;
  std::string rack_id;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId").since(12).tagged(0));
    v(m.replica_id, Field("ReplicaId").until(14));
    v(m.replica_state, Field("ReplicaState").since(15).tagged(1));
    v(m.max_wait_ms, Field("MaxWaitMs"));
    v(m.min_bytes, Field("MinBytes"));
    v(m.max_bytes, Field("MaxBytes"));
    v(m.isolation_level, Field("IsolationLevel"));
    v(m.session_id, Field("SessionId").since(7));
    v(m.session_epoch, Field("SessionEpoch").since(7));
    v(m.topics, Field("Topics"));
    v(m.forgotten_topics_data, Field("ForgottenTopicsData").since(7));
    v(m.rack_id, Field("RackId").since(11));
  }
};

struct FetchResponse {
  static constexpr Schema schema{"FetchResponse", 1, 4, 18, 12};

  struct EpochEndOffset {
    LeaderEpoch epoch;
    Offset end_offset;

    static void fields(auto& m, auto& v) {
      v(m.epoch, Field("Epoch"));
      v(m.end_offset, Field("EndOffset"));
    }
    bool operator==(const EpochEndOffset&) const = default;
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

  struct SnapshotId {
    Offset end_offset;
    LeaderEpoch epoch;

    static void fields(auto& m, auto& v) {
      v(m.end_offset, Field("EndOffset"));
      v(m.epoch, Field("Epoch"));
    }
    bool operator==(const SnapshotId&) const = default;
  };

  struct AbortedTransaction {
    ProducerId producer_id{0};
    Offset first_offset{0};

    static void fields(auto& m, auto& v) {
      v(m.producer_id, Field("ProducerId"));
      v(m.first_offset, Field("FirstOffset"));
    }
  };

  struct PartitionData {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset high_watermark{0};
    Offset last_stable_offset;
    Offset log_start_offset;
    EpochEndOffset diverging_epoch;
    LeaderIdAndEpoch current_leader;
    SnapshotId snapshot_id;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions =
        std::vector<AbortedTransaction>();
    NodeId preferred_read_replica;
    Records records;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.high_watermark, Field("HighWatermark"));
      v(m.last_stable_offset, Field("LastStableOffset"));
      v(m.log_start_offset, Field("LogStartOffset").since(5));
      v(m.diverging_epoch, Field("DivergingEpoch").since(12).tagged(0));
      v(m.current_leader, Field("CurrentLeader").since(12).tagged(1));
      v(m.snapshot_id, Field("SnapshotId").since(12).tagged(2));
      v(m.aborted_transactions, Field("AbortedTransactions"));
      v(m.preferred_read_replica, Field("PreferredReadReplica").since(11));
      v(m.records, Field("Records"));
    }
  };

  struct FetchableTopicResponse {
    std::string topic;
    Uuid topic_id;
    std::vector<PartitionData> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic").until(12));
      v(m.topic_id, Field("TopicId").since(13));
      v(m.partitions, Field("Partitions"));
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

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t session_id = 0;
  std::vector<FetchableTopicResponse> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode").since(7));
    v(m.session_id, Field("SessionId").since(7));
    v(m.responses, Field("Responses"));
    v(m.node_endpoints, Field("NodeEndpoints").since(16).tagged(0));
  }
};

} // namespace beck::protocol
