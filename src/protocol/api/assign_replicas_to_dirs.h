#pragma once

#include "protocol/field.h"

// A broker tells the controller which of its data directories holds each replica (KIP-858).

namespace beck::protocol {

struct AssignReplicasToDirsResponse;

struct AssignReplicasToDirsRequest {
  static constexpr Schema schema{"AssignReplicasToDirsRequest", 73, 0, 0, 0};
  using Response = AssignReplicasToDirsResponse;

  struct Partition {
    int32_t partition_index = 0;

    static void fields(auto& m, auto& v) { v(m.partition_index, Field("PartitionIndex")); }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void fields(auto& m, auto& v) {
      v(m.id, Field("Id"));
      v(m.topics, Field("Topics"));
    }
  };

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;
  std::vector<Directory> directories;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.directories, Field("Directories"));
  }
};

struct AssignReplicasToDirsResponse {
  static constexpr Schema schema{"AssignReplicasToDirsResponse", 73, 0, 0, 0};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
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

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void fields(auto& m, auto& v) {
      v(m.id, Field("Id"));
      v(m.topics, Field("Topics"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Directory> directories;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.directories, Field("Directories"));
  }
};

} // namespace beck::protocol
