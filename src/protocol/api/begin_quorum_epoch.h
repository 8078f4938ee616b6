#pragma once

#include "protocol/api/quorum_parts.h"

// The quorum's leader makes itself known to a voter.

namespace beck::protocol {

struct BeginQuorumEpochResponse;

struct BeginQuorumEpochRequest {
  static constexpr Schema schema{"BeginQuorumEpochRequest", 53, 0, 1, 1};
  using Response = BeginQuorumEpochResponse;

  struct PartitionData {
    int32_t partition_index = 0;
    Uuid voter_directory_id;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.voter_directory_id, Field("VoterDirectoryId").since(1));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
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

  std::optional<std::string> cluster_id;
  NodeId voter_id;
  std::vector<TopicData> topics;
  std::vector<VotersRecord::Endpoint> leader_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.voter_id, Field("VoterId").since(1));
    v(m.topics, Field("Topics"));
    v(m.leader_endpoints, Field("LeaderEndpoints").since(1));
  }
};

struct BeginQuorumEpochResponse {
  static constexpr Schema schema{"BeginQuorumEpochResponse", 53, 0, 1, 1};

  ErrorCode error_code = ErrorCode::none;
  std::vector<EpochVerdicts> topics;
  std::vector<QuorumNodeEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.topics, Field("Topics"));
    v(m.node_endpoints, Field("NodeEndpoints").since(1).tagged(0));
  }
};

} // namespace beck::protocol
