#pragma once

#include "protocol/records/control_records.h"

// What several of the quorum's messages have in common.

namespace beck::protocol {

struct QuorumNodeEndpoint {
  NodeId node_id{0};
  std::string host;
  uint16_t port = 0;

  static void fields(auto& m, auto& v) {
    v(m.node_id, Field("NodeId"));
    v(m.host, Field("Host"));
    v(m.port, Field("Port"));
  }
};

/// A voter's answer to the news that an epoch begins or ends.
struct EpochVerdicts {
  struct PartitionData {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
    }
  };

  std::string topic_name;
  std::vector<PartitionData> partitions;

  static void fields(auto& m, auto& v) {
    v(m.topic_name, Field("TopicName"));
    v(m.partitions, Field("Partitions"));
  }
};

} // namespace beck::protocol
