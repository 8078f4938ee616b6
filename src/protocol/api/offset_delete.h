#pragma once

#include "protocol/field.h"

// Forgets some of a group's stored positions.

namespace beck::protocol {

struct OffsetDeleteResponse;

struct OffsetDeleteRequest {
  static constexpr Schema schema{"OffsetDeleteRequest", 47, 0, 0, never};
  using Response = OffsetDeleteResponse;

  struct Partition {
    int32_t partition_index = 0;

    static void fields(auto& m, auto& v) { v(m.partition_index, Field("PartitionIndex")); }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topics, Field("Topics"));
  }
};

struct OffsetDeleteResponse {
  static constexpr Schema schema{"OffsetDeleteResponse", 47, 0, 0, never};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  ErrorCode error_code = ErrorCode::none;
  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.error_code, Field("ErrorCode"));
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
