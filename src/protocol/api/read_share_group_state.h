#pragma once

#include "protocol/api/share_parts.h"

// A partition's leader takes over a share group's state for it.

namespace beck::protocol {

struct ReadShareGroupStateResponse;

struct ReadShareGroupStateRequest {
  static constexpr Schema schema{"ReadShareGroupStateRequest", 84, 0, 0, 0};
  using Response = ReadShareGroupStateResponse;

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

struct ReadShareGroupStateResponse {
  static constexpr Schema schema{"ReadShareGroupStateResponse", 84, 0, 0, 0};

  struct Partition {
    int32_t partition = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int32_t state_epoch = 0;
    Offset start_offset{0};
    std::vector<StateBatch> state_batches;

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.state_epoch, Field("StateEpoch"));
      v(m.start_offset, Field("StartOffset"));
      v(m.state_batches, Field("StateBatches"));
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
