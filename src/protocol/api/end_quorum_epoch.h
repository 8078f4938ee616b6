#pragma once

#include "protocol/api/quorum_parts.h"

// The quorum's leader resigns, and says who should stand first.

namespace beck::protocol {

struct EndQuorumEpochResponse;

struct EndQuorumEpochRequest {
  static constexpr Schema schema{"EndQuorumEpochRequest", 54, 0, 1, 1};
  using Response = EndQuorumEpochResponse;

  struct ReplicaInfo {
    NodeId candidate_id{0};
    Uuid candidate_directory_id;

    static void fields(auto& m, auto& v) {
      v(m.candidate_id, Field("CandidateId").since(1));
      v(m.candidate_directory_id, Field("CandidateDirectoryId").since(1));
    }
  };

  struct PartitionData {
    int32_t partition_index = 0;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};
    std::vector<NodeId> preferred_successors;
    std::vector<ReplicaInfo> preferred_candidates;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.preferred_successors, Field("PreferredSuccessors").until(0));
      v(m.preferred_candidates, Field("PreferredCandidates").since(1));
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
  std::vector<TopicData> topics;
  std::vector<VotersRecord::Endpoint> leader_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.topics, Field("Topics"));
    v(m.leader_endpoints, Field("LeaderEndpoints").since(1));
  }
};

struct EndQuorumEpochResponse {
  static constexpr Schema schema{"EndQuorumEpochResponse", 54, 0, 1, 1};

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
