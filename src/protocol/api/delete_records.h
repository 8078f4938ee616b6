#pragma once

#include "protocol/field.h"

// Moves the start of a partition's log forward.

namespace beck::protocol {

struct DeleteRecordsResponse;

struct DeleteRecordsRequest {
  static constexpr Schema schema{"DeleteRecordsRequest", 21, 0, 2, 2};
  using Response = DeleteRecordsResponse;

  struct Partition {
    int32_t partition_index = 0;
    Offset offset{0};

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.offset, Field("Offset"));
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

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.timeout_ms, Field("TimeoutMs"));
  }
};

struct DeleteRecordsResponse {
  static constexpr Schema schema{"DeleteRecordsResponse", 21, 0, 2, 2};

  struct PartitionResult {
    int32_t partition_index = 0;
    int64_t low_watermark = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.low_watermark, Field("LowWatermark"));
      v(m.error_code, Field("ErrorCode"));
    }
  };

  struct TopicResult {
    std::string name;
    std::vector<PartitionResult> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<TopicResult> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
