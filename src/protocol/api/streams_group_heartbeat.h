#pragma once

#include "protocol/api/streams_topology.h"

// Joins a streams group, stays in it or leaves it.

namespace beck::protocol {

struct StreamsGroupHeartbeatResponse;

struct StreamsGroupHeartbeatRequest {
  static constexpr Schema schema{"StreamsGroupHeartbeatRequest", 88, 0, 0, 0};
  using Response = StreamsGroupHeartbeatResponse;

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  int32_t endpoint_information_epoch = 0;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack_id;
  int32_t rebalance_timeout_ms = -1;
  std::optional<StreamsTopology> topology;
  std::optional<std::vector<TaskIds>> active_tasks;
  std::optional<std::vector<TaskIds>> standby_tasks;
  std::optional<std::vector<TaskIds>> warmup_tasks;
  std::optional<std::string> process_id;
  std::optional<UserEndpoint> user_endpoint;
  std::optional<std::vector<KeyValue>> client_tags;
  std::optional<std::vector<TaskOffset>> task_offsets;
  std::optional<std::vector<TaskOffset>> task_end_offsets;
  bool shutdown_application = false;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.member_id, Field("MemberId"));
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.endpoint_information_epoch, Field("EndpointInformationEpoch"));
    v(m.instance_id, Field("InstanceId"));
    v(m.rack_id, Field("RackId"));
    v(m.rebalance_timeout_ms, Field("RebalanceTimeoutMs"));
    v(m.topology, Field("Topology"));
    v(m.active_tasks, Field("ActiveTasks"));
    v(m.standby_tasks, Field("StandbyTasks"));
    v(m.warmup_tasks, Field("WarmupTasks"));
    v(m.process_id, Field("ProcessId"));
    v(m.user_endpoint, Field("UserEndpoint"));
    v(m.client_tags, Field("ClientTags"));
    v(m.task_offsets, Field("TaskOffsets"));
    v(m.task_end_offsets, Field("TaskEndOffsets"));
    v(m.shutdown_application, Field("ShutdownApplication"));
  }
};

struct StreamsGroupHeartbeatResponse {
  static constexpr Schema schema{"StreamsGroupHeartbeatResponse", 88, 0, 0, 0};

  struct Condition {
    enum Code : int8_t {
      stale_topology,
      missing_source_topics,
      incorrectly_partitioned_topics,
      missing_internal_topics,
      shutdown_application,
      assignment_delayed,
    };

    int8_t status_code = 0;
    std::string status_detail;

    static void fields(auto& m, auto& v) {
      v(m.status_code, Field("StatusCode"));
      v(m.status_detail, Field("StatusDetail"));
    }
  };

  struct TopicPartitions {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct EndpointToPartitions {
    UserEndpoint user_endpoint;
    std::vector<TopicPartitions> active_partitions;
    std::vector<TopicPartitions> standby_partitions;

    static void fields(auto& m, auto& v) {
      v(m.user_endpoint, Field("UserEndpoint"));
      v(m.active_partitions, Field("ActivePartitions"));
      v(m.standby_partitions, Field("StandbyPartitions"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::string member_id;
  int32_t member_epoch = 0;
  int32_t heartbeat_interval_ms = 0;
  int32_t acceptable_recovery_lag = 0;
  int32_t task_offset_interval_ms = 0;
  std::optional<std::vector<Condition>> status = std::vector<Condition>();
  std::optional<std::vector<TaskIds>> active_tasks;
  std::optional<std::vector<TaskIds>> standby_tasks;
  std::optional<std::vector<TaskIds>> warmup_tasks;
  int32_t endpoint_information_epoch = 0;
  std::optional<std::vector<EndpointToPartitions>> partitions_by_user_endpoint;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.error_message, Field("ErrorMessage"));
    v(m.member_id, Field("MemberId"));
    v(m.member_epoch, Field("MemberEpoch"));
    v(m.heartbeat_interval_ms, Field("HeartbeatIntervalMs"));
    v(m.acceptable_recovery_lag, Field("AcceptableRecoveryLag"));
    v(m.task_offset_interval_ms, Field("TaskOffsetIntervalMs"));
    v(m.status, Field("Status"));
    v(m.active_tasks, Field("ActiveTasks"));
    v(m.standby_tasks, Field("StandbyTasks"));
    v(m.warmup_tasks, Field("WarmupTasks"));
    v(m.endpoint_information_epoch, Field("EndpointInformationEpoch"));
    v(m.partitions_by_user_endpoint, Field("PartitionsByUserEndpoint"));
  }
};

} // namespace beck::protocol
