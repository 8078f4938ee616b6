#pragma once

#include "protocol/api/streams_topology.h"
#include "protocol/records/consumer_group_records.h"

// The records of __consumer_offsets for streams groups (KIP-1071).

namespace beck::protocol {

struct StreamsGroupMetadataKey : GroupKey {
  static constexpr Schema schema{"StreamsGroupMetadataKey", 17, 0, 0, never};
};

struct StreamsGroupMetadataValue {
  static constexpr Schema schema{"StreamsGroupMetadataValue", 17, 0, 0, 0};

  int32_t epoch = 0;
  int64_t metadata_hash = 0;
  int32_t validated_topology_epoch = -1;
  std::optional<std::vector<KeyValue>> last_assignment_configs = std::vector<KeyValue>();

  static void fields(auto& m, auto& v) {
    v(m.epoch, Field("Epoch"));
    v(m.metadata_hash, Field("MetadataHash"));
    v(m.validated_topology_epoch, Field("ValidatedTopologyEpoch").tagged(0));
    v(m.last_assignment_configs, Field("LastAssignmentConfigs").tagged(1));
  }
};

struct StreamsGroupMemberMetadataKey : MemberKey {
  static constexpr Schema schema{"StreamsGroupMemberMetadataKey", 19, 0, 0, never};
};

struct StreamsGroupMemberMetadataValue {
  static constexpr Schema schema{"StreamsGroupMemberMetadataValue", 19, 0, 0, 0};

  std::optional<std::string> instance_id = std::string();
  std::optional<std::string> rack_id = std::string();
  std::string client_id;
  std::string client_host;
  int32_t rebalance_timeout_ms = -1;
  int32_t topology_epoch = 0;
  std::string process_id;
  std::optional<UserEndpoint> user_endpoint;
  std::vector<KeyValue> client_tags;

  bool operator==(const StreamsGroupMemberMetadataValue&) const = default;

  static void fields(auto& m, auto& v) {
    v(m.instance_id, Field("InstanceId"));
    v(m.rack_id, Field("RackId"));
    v(m.client_id, Field("ClientId"));
    v(m.client_host, Field("ClientHost"));
    v(m.rebalance_timeout_ms, Field("RebalanceTimeoutMs"));
    v(m.topology_epoch, Field("TopologyEpoch"));
    v(m.process_id, Field("ProcessId"));
    v(m.user_endpoint, Field("UserEndpoint"));
    v(m.client_tags, Field("ClientTags"));
  }
};

struct StreamsGroupTargetAssignmentMetadataKey : GroupKey {
  static constexpr Schema schema{"StreamsGroupTargetAssignmentMetadataKey", 20, 0, 0, never};
};

struct StreamsGroupTargetAssignmentMetadataValue : TargetAssignmentMetadata {
  static constexpr Schema schema{"StreamsGroupTargetAssignmentMetadataValue", 20, 0, 0, 0};
};

struct StreamsGroupTargetAssignmentMemberKey : MemberKey {
  static constexpr Schema schema{"StreamsGroupTargetAssignmentMemberKey", 21, 0, 0, never};
};

struct StreamsGroupTargetAssignmentMemberValue : TasksByRole {
  static constexpr Schema schema{"StreamsGroupTargetAssignmentMemberValue", 21, 0, 0, 0};
};

struct StreamsGroupCurrentMemberAssignmentKey : MemberKey {
  static constexpr Schema schema{"StreamsGroupCurrentMemberAssignmentKey", 22, 0, 0, never};
};

struct StreamsGroupCurrentMemberAssignmentValue {
  static constexpr Schema schema{"StreamsGroupCurrentMemberAssignmentValue", 22, 0, 0, 0};

  struct TaskIds {
    std::string subtopology_id;
    std::vector<int32_t> partitions;
    std::optional<std::vector<int32_t>> assignment_epochs = std::vector<int32_t>();

    static void fields(auto& m, auto& v) {
      v(m.subtopology_id, Field("SubtopologyId"));
      v(m.partitions, Field("Partitions"));
      v(m.assignment_epochs, Field("AssignmentEpochs").tagged(0));
    }
  };

  int32_t member_epoch = 0;
  int32_t previous_member_epoch = 0;
  int8_t state = 0;
  std::vector<TaskIds> active_tasks;
  std::vector<TaskIds> standby_tasks;
  std::vector<TaskIds> warmup_tasks;
  std::vector<TaskIds> active_tasks_pending_revocation;
  std::vector<TaskIds> standby_tasks_pending_revocation;
  std::vector<TaskIds> warmup_tasks_pending_revocation;

  static void fields(auto& m, auto& v) {
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.previous_member_epoch, Field("PreviousMemberEpoch"));
    v(m.state, Field("State"));
    v(m.active_tasks, Field("ActiveTasks"));
    v(m.standby_tasks, Field("StandbyTasks"));
    v(m.warmup_tasks, Field("WarmupTasks"));
    v(m.active_tasks_pending_revocation, Field("ActiveTasksPendingRevocation"));
    v(m.standby_tasks_pending_revocation, Field("StandbyTasksPendingRevocation"));
    v(m.warmup_tasks_pending_revocation, Field("WarmupTasksPendingRevocation"));
  }
};

struct StreamsGroupTopologyKey : GroupKey {
  static constexpr Schema schema{"StreamsGroupTopologyKey", 23, 0, 0, never};
};

struct StreamsGroupTopologyValue : StreamsTopology {
  static constexpr Schema schema{"StreamsGroupTopologyValue", 23, 0, 0, 0};
};

} // namespace beck::protocol
