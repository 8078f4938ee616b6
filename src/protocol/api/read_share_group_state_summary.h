#pragma once

#include "protocol/field.h"

// A share group's state for some partitions, without the records' own.

namespace beck::protocol {

struct ReadShareGroupStateSummaryResponse;

struct ReadShareGroupStateSummaryRequest {
  static constexpr Schema schema{"ReadShareGroupStateSummaryRequest", 87, 0, 1, 0};
  using Response = ReadShareGroupStateSummaryResponse;

  struct Partition {
    int32_t partition = 0;
    LeaderEpoch leader_epoch{0};

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.leader_epoch, Field("LeaderEpoch"));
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

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topics, Field("Topics"));
  }
};

struct ReadShareGroupStateSummaryResponse {
  static constexpr Schema schema{"ReadShareGroupStateSummaryResponse", 87, 0, 1, 0};

  struct Partition {
    int32_t partition = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int32_t state_epoch = 0;
    LeaderEpoch leader_epoch{0};
    Offset start_offset{0};
    int32_t delivery_complete_count = -1;

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.state_epoch, Field("StateEpoch"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.start_offset, Field("StartOffset"));
      v(m.delivery_complete_count, Field("DeliveryCompleteCount").since(1));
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

  std::vector<Topic> results;

  static void fields(auto& m, auto& v) { v(m.results, Field("Results")); }
};

} // namespace beck::protocol
