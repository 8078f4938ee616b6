#pragma once

#include "protocol/api/transaction_parts.h"

// Shows what partitions remember of their producers.

namespace beck::protocol {

struct DescribeProducersResponse;

struct DescribeProducersRequest {
  static constexpr Schema schema{"DescribeProducersRequest", 61, 0, 0, 0};
  using Response = DescribeProducersResponse;

  std::vector<TopicIndexes> topics;

  static void fields(auto& m, auto& v) { v(m.topics, Field("Topics")); }
};

struct DescribeProducersResponse {
  static constexpr Schema schema{"DescribeProducersResponse", 61, 0, 0, 0};

  struct Producer {
    ProducerId producer_id{0};
    int32_t producer_epoch = 0;
    int32_t last_sequence = -1;
    int64_t last_timestamp = -1;
    int32_t coordinator_epoch = 0;
    Offset current_txn_start_offset;

    static void fields(auto& m, auto& v) {
      v(m.producer_id, Field("ProducerId"));
      v(m.producer_epoch, Field("ProducerEpoch"));
      v(m.last_sequence, Field("LastSequence"));
      v(m.last_timestamp, Field("LastTimestamp"));
      v(m.coordinator_epoch, Field("CoordinatorEpoch"));
      v(m.current_txn_start_offset, Field("CurrentTxnStartOffset"));
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Producer> active_producers;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.active_producers, Field("ActiveProducers"));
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

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
