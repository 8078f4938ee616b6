#pragma once

#include "protocol/api/quorum_parts.h"

// A voter asks for votes, or first whether it would get them (KIP-595, KIP-996).

namespace beck::protocol {

struct VoteResponse;

struct VoteRequest {
  static constexpr Schema schema{"VoteRequest", 52, 0, 2, 0};
  using Response = VoteResponse;

  struct PartitionData {
    int32_t partition_index = 0;
    LeaderEpoch replica_epoch{0};
    NodeId replica_id{0};
    Uuid replica_directory_id;
    Uuid voter_directory_id;
    LeaderEpoch last_offset_epoch{0};
    Offset last_offset{0};
    bool pre_vote = false;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.replica_epoch, Field("ReplicaEpoch"));
      v(m.replica_id, Field("ReplicaId"));
      v(m.replica_directory_id, Field("ReplicaDirectoryId").since(1));
      v(m.voter_directory_id, Field("VoterDirectoryId").since(1));
      v(m.last_offset_epoch, Field("LastOffsetEpoch"));
      v(m.last_offset, Field("LastOffset"));
      v(m.pre_vote, Field("PreVote").since(2));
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

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId"));
    v(m.voter_id, Field("VoterId").since(1));
    v(m.topics, Field("Topics"));
  }
};

struct VoteResponse {
  static constexpr Schema schema{"VoteResponse", 52, 0, 2, 0};

  struct PartitionData {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};
    bool vote_granted = false;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.vote_granted, Field("VoteGranted"));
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

  ErrorCode error_code = ErrorCode::none;
  std::vector<TopicData> topics;
  std::vector<QuorumNodeEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.topics, Field("Topics"));
    v(m.node_endpoints, Field("NodeEndpoints").since(1).tagged(0));
  }
};

} // namespace beck::protocol
