#pragma once

#include "protocol/api/share_parts.h"

// Removes the state of partitions of a share group.

namespace beck::protocol {

struct DeleteShareGroupStateResponse;

struct DeleteShareGroupStateRequest {
  static constexpr Schema schema{"DeleteShareGroupStateRequest", 86, 0, 0, 0};
  using Response = DeleteShareGroupStateResponse;

  struct Partition {
    int32_t partition = 0;

    static void fields(auto& m, auto& v) { v(m.partition, Field("Partition")); }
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

struct DeleteShareGroupStateResponse {
  static constexpr Schema schema{"DeleteShareGroupStateResponse", 86, 0, 0, 0};

  std::vector<ShareStateOutcomes> results;

  static void fields(auto& m, auto& v) { v(m.results, Field("Results")); }
};

} // namespace beck::protocol
