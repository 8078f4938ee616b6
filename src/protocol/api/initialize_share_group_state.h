#pragma once

#include "protocol/api/share_parts.h"

// Gives partitions of a share group a fresh state.

namespace beck::protocol {

struct InitializeShareGroupStateResponse;

struct InitializeShareGroupStateRequest {
  static constexpr Schema schema{"InitializeShareGroupStateRequest", 83, 0, 0, 0};
  using Response = InitializeShareGroupStateResponse;

  struct Partition {
    int32_t partition = 0;
    int32_t state_epoch = 0;
    Offset start_offset{0};

    static void fields(auto& m, auto& v) {
      v(m.partition, Field("Partition"));
      v(m.state_epoch, Field("StateEpoch"));
      v(m.start_offset, Field("StartOffset"));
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

struct InitializeShareGroupStateResponse {
  static constexpr Schema schema{"InitializeShareGroupStateResponse", 83, 0, 0, 0};

  std::vector<ShareStateOutcomes> results;

  static void fields(auto& m, auto& v) { v(m.results, Field("Results")); }
};

} // namespace beck::protocol
