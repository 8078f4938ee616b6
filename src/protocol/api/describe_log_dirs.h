#pragma once

#include "protocol/field.h"

// The replicas in each of a broker's directories, and their sizes.

namespace beck::protocol {

struct DescribeLogDirsResponse;

struct DescribeLogDirsRequest {
  static constexpr Schema schema{"DescribeLogDirsRequest", 35, 1, 5, 2};
  using Response = DescribeLogDirsResponse;

  struct DescribableLogDirTopic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::optional<std::vector<DescribableLogDirTopic>> topics = std::vector<DescribableLogDirTopic>();

  static void fields(auto& m, auto& v) { v(m.topics, Field("Topics")); }
};

struct DescribeLogDirsResponse {
  static constexpr Schema schema{"DescribeLogDirsResponse", 35, 1, 5, 2};

  struct Partition {
    int32_t partition_index = 0;
    int64_t partition_size = 0;
    int64_t offset_lag = 0;
    bool is_future_key = false;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.partition_size, Field("PartitionSize"));
      v(m.offset_lag, Field("OffsetLag"));
      v(m.is_future_key, Field("IsFutureKey"));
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

  struct DescribeLogDirsResult {
    ErrorCode error_code = ErrorCode::none;
    std::string log_dir;
    std::vector<Topic> topics;
    int64_t total_bytes = -1;
    int64_t usable_bytes = -1;
    bool is_cordoned = false;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.log_dir, Field("LogDir"));
      v(m.topics, Field("Topics"));
      v(m.total_bytes, Field("TotalBytes").since(4));
      v(m.usable_bytes, Field("UsableBytes").since(4));
      v(m.is_cordoned, Field("IsCordoned").since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<DescribeLogDirsResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode").since(3));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
