#pragma once

#include "protocol/api/share_parts.h"

// A partition's leader stores what has become of its records in a share group.

namespace beck::protocol {

struct WriteShareGroupStateResponse;

struct WriteShareGroupStateRequest {
  static constexpr Schema schema{"WriteShareGroupStateRequest", 85, 0, 1, 0};
  using Response = WriteShareGroupStateResponse;

  struct Partition {
    int32_t partition = 0;
    int32_t state_epoch = 0;
    LeaderEpoch leader_epoch{0};
    Offset start_offset{0};
    int32_t delivery_complete_count = -1;
    std::vector<StateBatch> state_batches;

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.state_epoch, Field("StateEpoch"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.start_offset, Field("StartOffset"));
      v(m.delivery_complete_count, Field("DeliveryCompleteCount").since(1));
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

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topics, Field("Topics"));
  }
};

struct WriteShareGroupStateResponse {
  static constexpr Schema schema{"WriteShareGroupStateResponse", 85, 0, 1, 0};

  std::vector<ShareStateOutcomes> results;

  static void fields(auto& m, auto& v) { v(m.results, Field("Results")); }
};

} // namespace beck::protocol
