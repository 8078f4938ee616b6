#pragma once

#include "protocol/field.h"

// A leader proposes a new in-sync set to the controller (KIP-497).

namespace beck::protocol {

struct AlterPartitionResponse;

struct AlterPartitionRequest {
  static constexpr Schema schema{"AlterPartitionRequest", 56, 2, 3, 0};
  using Response = AlterPartitionResponse;

  struct BrokerState {
    NodeId broker_id{0};
    BrokerEpoch broker_epoch;

    static void fields(auto& m, auto& v) {
      v(m.broker_id, Field("BrokerId").since(3));
      v(m.broker_epoch, Field("BrokerEpoch").since(3));
    }
  };

  struct PartitionData {
    int32_t partition_index = 0;
    LeaderEpoch leader_epoch{0};
    std::vector<NodeId> new_isr;
    std::vector<BrokerState> new_isr_with_epochs;
    int8_t leader_recovery_state = 0;
    int32_t partition_epoch = 0;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.new_isr, Field("NewIsr").until(2));
      v(m.new_isr_with_epochs, Field("NewIsrWithEpochs").since(3));
      v(m.leader_recovery_state, Field("LeaderRecoveryState"));
      v(m.partition_epoch, Field("PartitionEpoch"));
    }
  };

  struct TopicData {
    Uuid topic_id;
    std::vector<PartitionData> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
    }
  };

  NodeId broker_id{0};
  BrokerEpoch broker_epoch;
  std::vector<TopicData> topics;

  static void fields(auto& m, auto& v) {
    v(m.broker_id, Field("BrokerId"));
    v(m.broker_epoch, Field("BrokerEpoch"));
    v(m.topics, Field("Topics"));
  }
};

struct AlterPartitionResponse {
  static constexpr Schema schema{"AlterPartitionResponse", 56, 2, 3, 0};

  struct PartitionData {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id{0};
    LeaderEpoch leader_epoch{0};
    std::vector<NodeId> isr;
    int8_t leader_recovery_state = 0;
    int32_t partition_epoch = 0;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("ErrorCode"));
      v(m.leader_id, Field("LeaderId"));
      v(m.leader_epoch, Field("LeaderEpoch"));
      v(m.isr, Field("Isr"));
      v(m.leader_recovery_state, Field("LeaderRecoveryState"));
      v(m.partition_epoch, Field("PartitionEpoch"));
    }
  };

  struct TopicData {
    Uuid topic_id;
    std::vector<PartitionData> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic_id, Field("TopicId"));
      v(m.partitions, Field("Partitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<TopicData> topics;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.topics, Field("Topics"));
  }
};

} // namespace beck::protocol
