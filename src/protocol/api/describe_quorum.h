#pragma once

#include "protocol/field.h"

// Who leads the metadata log, and how far the others have got.

namespace beck::protocol {

struct DescribeQuorumResponse;

struct DescribeQuorumRequest {
  static constexpr Schema schema{"DescribeQuorumRequest", 55, 0, 2, 0};
  using Response = DescribeQuorumResponse;

  struct PartitionData {
    int32_t partition_index = 0;

    static void fields(auto& m, auto& v) { v(m.partition_index, Field("PartitionIndex")); }
  };

  struct TopicData {
    std::string topic_name;
    std::vector<PartitionData> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::vector<TopicData> topics;

  static void fields(auto& m, auto& v) { v(m.topics, Field("Topics")); }
};

struct DescribeQuorumResponse {
  static constexpr Schema schema{"DescribeQuorumResponse", 55, 0, 2, 0};

  struct ReplicaState {
    NodeId replica_id{0};
    Uuid replica_directory_id;
    Offset log_end_offset{0};
    int64_t last_fetch_timestamp = -1;
    int64_t last_caught_up_timestamp = -1;

    static void fields(auto& m, auto& v) {
      v(m.replica_id, Field("ReplicaId"));
      v(m.replica_directory_id, Field("ReplicaDirectoryId").since(2));
      v(m.log_end_offset, Field("LogEndOffset"));
      v(m.last_fetch_timestamp, Field("LastFetchTimestamp").since(1));
      v(m.last_caught_up_timestamp, Field("LastCaughtUpTimestamp").since(1));
    }
  };

  struct PartitionData {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};
    Offset high_watermark{0};
    std::vector<ReplicaState> current_voters;
    std::vector<ReplicaState> observers;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage").since(2));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.high_watermark, Field("HighWatermark"));
      v(m.current_voters, Field("CurrentVoters"));
      v(m.observers, Field("Observers"));
    }
  };

  struct TopicData {
    std::string topic_name;
    std::vector<PartitionData> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name").since(2));
      v(m.host, Field("Host").since(2));
      v(m.port, Field("Port").since(2));
    }
  };

  struct Node {
    NodeId node_id{0};
    std::vector<Listener> listeners;

    static void fields(auto& m, auto& v) {
      v(m.node_id, Field("NodeId").since(2));
      v(m.listeners, Field("Listeners").since(2));
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message = std::string();
  std::vector<TopicData> topics;
  std::vector<Node> nodes;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage").since(2));
    v(m.topics, Field("Topics"));
    v(m.nodes, Field("Nodes").since(2));
  }
};

} // namespace beck::protocol
