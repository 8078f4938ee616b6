#pragma once

#include "protocol/api/streams_topology.h"

// The state, topology and members of streams groups.

namespace beck::protocol {

struct StreamsGroupDescribeResponse;

struct StreamsGroupDescribeRequest {
  static constexpr Schema schema{"StreamsGroupDescribeRequest", 89, 0, 0, 0};
  using Response = StreamsGroupDescribeResponse;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  static void fields(auto& m, auto& v) {
    v(m.group_ids, Field("GroupIds"));
    v(m.include_authorized_operations, Field("IncludeAuthorizedOperations"));
  }
};

struct StreamsGroupDescribeResponse {
  static constexpr Schema schema{"StreamsGroupDescribeResponse", 89, 0, 0, 0};

  struct Subtopology {
    std::string subtopology_id;
    std::vector<std::string> source_topics;
    std::vector<std::string> repartition_sink_topics;
    std::vector<StreamsTopology::TopicInfo> state_changelog_topics;
    std::vector<StreamsTopology::TopicInfo> repartition_source_topics;

    static void fields(auto& m, auto& v) {
      v(m.subtopology_id, Field("SubtopologyId"));
      v(m.source_topics, Field("SourceTopics"));
      v(m.repartition_sink_topics, Field("RepartitionSinkTopics"));
      v(m.state_changelog_topics, Field("StateChangelogTopics"));
      v(m.repartition_source_topics, Field("RepartitionSourceTopics"));
    }
  };

  struct Topology {
    int32_t epoch = 0;
    std::optional<std::vector<Subtopology>> subtopologies;

    static void fields(auto& m, auto& v) {
      v(m.epoch, Field("Epoch"));
      v(m.subtopologies, Field("Subtopologies"));
    }
  };

  struct Member {
    std::string member_id;
    int32_t member_epoch = 0;
    std::optional<std::string> instance_id;
    std::optional<std::string> rack_id;
    std::string client_id;
    std::string client_host;
    int32_t topology_epoch = 0;
    std::string process_id;
    std::optional<UserEndpoint> user_endpoint;
    std::vector<KeyValue> client_tags;
    std::vector<TaskOffset> task_offsets;
    std::vector<TaskOffset> task_end_offsets;
    TasksByRole assignment;
    TasksByRole target_assignment;
    bool is_classic = false;

    static void fields(auto& m, auto& v) {
      v(m.member_id, Field("MemberId"));
      v(m.member_epoch, Field("MemberEpoch"));
      v(m.instance_id, Field("InstanceId"));
      v(m.rack_id, Field("RackId"));
      v(m.client_id, Field("ClientId"));
      v(m.client_host, Field("ClientHost"));
      v(m.topology_epoch, Field("TopologyEpoch"));
      v(m.process_id, Field("ProcessId"));
      v(m.user_endpoint, Field("UserEndpoint"));
      v(m.client_tags, Field("ClientTags"));
      v(m.task_offsets, Field("TaskOffsets"));
      v(m.task_end_offsets, Field("TaskEndOffsets"));
      v(m.assignment, Field("Assignment"));
      v(m.target_assignment, Field("TargetAssignment"));
      v(m.is_classic, Field("IsClassic"));
    }
  };

  struct DescribedGroup {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    int32_t group_epoch = 0;
    int32_t assignment_epoch = 0;
    std::optional<Topology> topology;
    std::vector<Member> members;
    int32_t authorized_operations = operations_omitted;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.group_id, Field("GroupId"));
      v(m.group_state, Field("GroupState"));
      v(m.group_epoch, Field("GroupEpoch"));
      v(m.assignment_epoch, Field("AssignmentEpoch"));
      v(m.topology, Field("Topology"));
      v(m.members, Field("Members"));
      v(m.authorized_operations, Field("AuthorizedOperations"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DescribedGroup> groups;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.groups, Field("Groups"));
  }
};

} // namespace beck::protocol
