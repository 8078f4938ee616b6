#pragma once

#include "protocol/field.h"

// What consumers put in the opaque fields of JoinGroup and SyncGroup; see encode_versioned.

namespace beck::protocol {

struct ConsumerProtocolSubscription {
  static constexpr Schema schema{"ConsumerProtocolSubscription", -1, 0, 3, never};

  struct TopicPartition {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::vector<std::string> topics;
  std::optional<Bytes> user_data;
  std::vector<TopicPartition> owned_partitions;
  int32_t generation_id = -1;
  std::optional<std::string> rack_id;

  static void fields(auto& m, auto& v) {
    v(m.topics, Field("Topics"));
    v(m.user_data, Field("UserData").binary());
    v(m.owned_partitions, Field("OwnedPartitions").since(1));
    v(m.generation_id, Field("GenerationId").since(2));
    v(m.rack_id, Field("RackId").since(3));
  }
};

struct ConsumerProtocolAssignment {
  static constexpr Schema schema{"ConsumerProtocolAssignment", -1, 0, 3, never};

  struct TopicPartition {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  std::vector<TopicPartition> assigned_partitions;
  std::optional<Bytes> user_data;

  static void fields(auto& m, auto& v) {
    v(m.assigned_partitions, Field("AssignedPartitions"));
    v(m.user_data, Field("UserData").binary());
  }
};

} // namespace beck::protocol
