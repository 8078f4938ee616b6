#pragma once

#include "protocol/field.h"

// Where a share group starts in each partition, and its lag.

namespace beck::protocol {

struct DescribeShareGroupOffsetsResponse;

struct DescribeShareGroupOffsetsRequest {
  static constexpr Schema schema{"DescribeShareGroupOffsetsRequest", 90, 0, 1, 0};
  using Response = DescribeShareGroupOffsetsResponse;

  struct Topic {
    std::string topic_name;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_name, Field("TopicName"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::vector<Topic>> topics = std::vector<Topic>();

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.topics, Field("Topics"));
    }
  };

  std::vector<Group> groups;

  static void fields(auto& m, auto& v) { v(m.groups, Field("Groups")); }
};

struct DescribeShareGroupOffsetsResponse {
  static constexpr Schema schema{"DescribeShareGroupOffsetsResponse", 90, 0, 1, 0};

  struct Partition {
    int32_t partition_index = 0;
    Offset start_offset{0};
    LeaderEpoch leader_epoch{0};
    int64_t lag = -1;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.start_offset, Field("StartOffset"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.lag, Field("Lag").since(1));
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

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& m, auto& v) {
      v(m.group_id, Field("GroupId"));
      v(m.topics, Field("Topics"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.groups, Field("Groups"));
  }
};

} // namespace beck::protocol
