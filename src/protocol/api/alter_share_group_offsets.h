#pragma once

#include "protocol/field.h"

// Sets where an empty share group starts.

namespace beck::protocol {

struct AlterShareGroupOffsetsResponse;

struct AlterShareGroupOffsetsRequest {
  static constexpr Schema schema{"AlterShareGroupOffsetsRequest", 91, 0, 0, 0};
  using Response = AlterShareGroupOffsetsResponse;

  struct Partition {
    int32_t partition_index = 0;
    Offset start_offset{0};

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.start_offset, Field("StartOffset"));
    }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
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

struct AlterShareGroupOffsetsResponse {
  static constexpr Schema schema{"AlterShareGroupOffsetsResponse", 91, 0, 0, 0};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.responses, Field("Responses"));
  }
};

} // namespace beck::protocol
