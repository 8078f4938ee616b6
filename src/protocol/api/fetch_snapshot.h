#pragma once

#include "protocol/field.h"

// Reads part of a snapshot of the metadata log (KIP-630).

namespace beck::protocol {

struct FetchSnapshotResponse;

struct FetchSnapshotRequest {
  static constexpr Schema schema{"FetchSnapshotRequest", 59, 0, 1, 0};
  using Response = FetchSnapshotResponse;

  struct SnapshotId {
    Offset end_offset{0};
    LeaderEpoch epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.end_offset, Field("EndOffset"));
      v(m.epoch, Field("Epoch"));
    }
  };

  struct PartitionSnapshot {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch{0};
    SnapshotId snapshot_id;
    int64_t position = 0;
    Uuid replica_directory_id;

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.current_leader_epoch, Field("CurrentLeaderEpoch"));
      v(m.snapshot_id, Field("SnapshotId"));
      v(m.position, Field("Position"));
      v(m.replica_directory_id, Field("ReplicaDirectoryId").since(1).tagged(0));
    }
  };

  struct TopicSnapshot {
    std::string name;
    std::vector<PartitionSnapshot> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::optional<std::string> cluster_id;
  NodeId replica_id;
  int32_t max_bytes = INT32_MAX;
  std::vector<TopicSnapshot> topics;

  static void fields(auto& m, auto& v) {
    v(m.cluster_id, Field("ClusterId").tagged(0));
    v(m.replica_id, Field("ReplicaId"));
    v(m.max_bytes, Field("MaxBytes"));
    v(m.topics, Field("Topics"));
  }
};

struct FetchSnapshotResponse {
  static constexpr Schema schema{"FetchSnapshotResponse", 59, 0, 1, 0};

  struct SnapshotId {
    Offset end_offset{0};
    LeaderEpoch epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.end_offset, Field("EndOffset"));
      v(m.epoch, Field("Epoch"));
    }
  };

  struct LeaderIdAndEpoch {
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
    }
    bool operator==(const LeaderIdAndEpoch&) const = default;
  };

  struct PartitionSnapshot {
    int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    SnapshotId snapshot_id;
    LeaderIdAndEpoch current_leader;
    int64_t size = 0;
    int64_t position = 0;
    Records unaligned_records;

    static void fields(auto& m, auto& v) {
      v(m.index, Field("Index"));
      v(m.error_code, Field("ErrorCode"));
      v(m.snapshot_id, Field("SnapshotId"));
      v(m.current_leader, Field("CurrentLeader").tagged(0));
      v(m.size, Field("Size"));
      v(m.position, Field("Position"));
      v(m.unaligned_records, Field("UnalignedRecords"));
    }
  };

  struct TopicSnapshot {
    std::string name;
    std::vector<PartitionSnapshot> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct NodeEndpoint {
    NodeId node_id{0};
    std::string host;
    uint16_t port = 0;

    static void fields(auto& m, auto& v) {
      v(m.node_id, Field("NodeId").since(1));
      v(m.host, Field("Host").since(1));
      v(m.port, Field("Port").since(1));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<TopicSnapshot> topics;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.topics, Field("Topics"));
    v(m.node_endpoints, Field("NodeEndpoints").since(1).tagged(0));
  }
};

} // namespace beck::protocol
