#pragma once

#include "protocol/field.h"

// Moves replicas between one broker's data directories.

namespace beck::protocol {

struct AlterReplicaLogDirsResponse;

struct AlterReplicaLogDirsRequest {
  static constexpr Schema schema{"AlterReplicaLogDirsRequest", 34, 1, 2, 2};
  using Response = AlterReplicaLogDirsResponse;

  struct AlterReplicaLogDirTopic {
    std::string name;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct AlterReplicaLogDir {
    std::string path;
    std::vector<AlterReplicaLogDirTopic> topics;

    static void fields(auto& m, auto& v) {
      v(m.path, Field("Path"));
      v(m.topics, Field("Topics"));
    }
  };

  std::vector<AlterReplicaLogDir> dirs;

  static void fields(auto& m, auto& v) { v(m.dirs, Field("Dirs")); }
};

struct AlterReplicaLogDirsResponse {
  static constexpr Schema schema{"AlterReplicaLogDirsResponse", 34, 1, 2, 2};

  struct AlterReplicaLogDirPartitionResult {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  struct AlterReplicaLogDirTopicResult {
    std::string topic_name;
    std::vector<AlterReplicaLogDirPartitionResult> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<AlterReplicaLogDirTopicResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
