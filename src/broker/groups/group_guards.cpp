#include "broker/authorization.h"
#include "broker/groups/services.h"
#include "protocol/api/consumer_group_describe.h"
#include "protocol/api/consumer_group_heartbeat.h"
#include "protocol/api/delete_groups.h"
#include "protocol/api/describe_groups.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/api/heartbeat.h"
#include "protocol/api/join_group.h"
#include "protocol/api/leave_group.h"
#include "protocol/api/list_groups.h"
#include "protocol/api/share_group_describe.h"
#include "protocol/api/share_group_heartbeat.h"
#include "protocol/api/streams_group_describe.h"
#include "protocol/api/streams_group_heartbeat.h"
#include "protocol/api/sync_group.h"
#include "protocol/constants.h"

#include <algorithm>

// What finding, joining, describing and deleting groups of any kind needs.

namespace beck::broker {

using namespace protocol;

namespace {

using Names = std::vector<std::string>;

Status check_member(const auto& call) {
  return call.access.check(Operation::read, ResourceType::group, call.request.group_id);
}

template <class Request> Refusal<Request> guard_subscriber(const GroupCall<Request>& call) {
  const Status is_member = check_member(call);
  return refuse_unless(
      call, is_member ? check_may_describe(call.access,
                                           call.request.subscribed_topic_names.value_or(Names()))
                      : is_member);
}

void add_topics(const auto& subtopologies, Names& names) {
  for (const auto& each : subtopologies) {
    names.insert(names.end(), each.source_topics.begin(), each.source_topics.end());
    names.insert(names.end(), each.repartition_sink_topics.begin(),
                 each.repartition_sink_topics.end());
    for (const auto* internal : {&each.repartition_source_topics, &each.state_changelog_topics}) {
      std::ranges::transform(*internal, std::back_inserter(names),
                             &StreamsTopology::TopicInfo::name);
    }
  }
}

void add_topics(const ConsumerGroupDescribeResponse::Assignment& assignment, Names& names) {
  for (const auto& topic : assignment.topic_partitions) {
    names.push_back(topic.topic_name);
  }
}

template <class Request> void filter_authorized_groups(GroupCall<Request>& call, Names& ids) {
  filter_authorized(
      call, ids,
      [&](const std::string& id) {
        return call.access.check(Operation::describe, ResourceType::group, id);
      },
      [](auto& response, const std::string& id, const Error& error) {
        response.groups.push_back({.error_code = error.code, .group_id = id});
      });
}

/// A group is not shown to one who may not describe all of `topics_of(group)`.
template <class Request>
Refusal<Request> guard_descriptions(GroupCall<Request>& call, auto topics_of) {
  filter_authorized_groups(call, call.request.group_ids);
  amend(call, [access = call.access, topics_of](auto& response) {
    for (auto& group : response.groups) {
      if (!check_may_describe(access, topics_of(group))) {
        group = {.error_code = ErrorCode::topic_authorization_failed,
                 .error_message = "the group has topics that the caller may not describe",
                 .group_id = group.group_id};
      }
    }
  });
  return std::nullopt;
}

} // namespace

template <> Refusal<FindCoordinatorRequest> guard(GroupCall<FindCoordinatorRequest>& call) {
  constexpr Version takes_several_keys_since = 4;
  const auto check = [&](const std::string& key) {
    switch (call.request.key_type) {
    case coordinator_type::group:
      return call.access.check(Operation::describe, ResourceType::group, key);
    case coordinator_type::transaction:
      return call.access.check(Operation::describe, ResourceType::transactional_id, key);
    default:
      return call.access.check_on_cluster(Operation::cluster_action);
    }
  };
  if (call.version() < takes_several_keys_since) {
    const Status allowed = check(call.request.key);
    return allowed ? Refusal<FindCoordinatorRequest>()
                   : FindCoordinatorResponse{
                         0, allowed.code(), allowed.error().message, NodeId(), "", -1};
  }
  filter_authorized(call, call.request.coordinator_keys, check,
                    [](auto& response, const std::string& key, const Error& error) {
                      response.coordinators.push_back(
                          {key, NodeId(), "", -1, error.code, error.message});
                    });
  // The handler would create the coordinator's topic.
  return call.request.coordinator_keys.empty() ? Refusal<FindCoordinatorRequest>(std::in_place)
                                               : std::nullopt;
}

template <> Refusal<JoinGroupRequest> guard(GroupCall<JoinGroupRequest>& call) {
  auto refusal = refuse_unless(call, check_member(call));
  if (refusal) {
    refusal->protocol_name.reset();
  }
  return refusal;
}

template <> Refusal<SyncGroupRequest> guard(GroupCall<SyncGroupRequest>& call) {
  return refuse_unless(call, check_member(call));
}

template <> Refusal<HeartbeatRequest> guard(GroupCall<HeartbeatRequest>& call) {
  return refuse_unless(call, check_member(call));
}

template <> Refusal<LeaveGroupRequest> guard(GroupCall<LeaveGroupRequest>& call) {
  return refuse_unless(call, check_member(call));
}

template <>
Refusal<ConsumerGroupHeartbeatRequest> guard(GroupCall<ConsumerGroupHeartbeatRequest>& call) {
  return guard_subscriber(call);
}

template <> Refusal<ShareGroupHeartbeatRequest> guard(GroupCall<ShareGroupHeartbeatRequest>& call) {
  return guard_subscriber(call);
}

template <>
Refusal<StreamsGroupHeartbeatRequest> guard(GroupCall<StreamsGroupHeartbeatRequest>& call) {
  Names topics;
  if (call.request.topology) {
    add_topics(call.request.topology->subtopologies, topics);
  }
  const Status is_member = check_member(call);
  return refuse_unless(call, is_member ? check_may_describe(call.access, topics) : is_member);
}

template <> Refusal<DescribeGroupsRequest> guard(GroupCall<DescribeGroupsRequest>& call) {
  filter_authorized_groups(call, call.request.groups);
  return std::nullopt;
}

template <>
Refusal<ConsumerGroupDescribeRequest> guard(GroupCall<ConsumerGroupDescribeRequest>& call) {
  return guard_descriptions(call, [](const auto& group) {
    Names topics;
    for (const auto& member : group.members) {
      add_topics(member.assignment, topics);
      add_topics(member.target_assignment, topics);
    }
    return topics;
  });
}

template <> Refusal<ShareGroupDescribeRequest> guard(GroupCall<ShareGroupDescribeRequest>& call) {
  return guard_descriptions(call, [](const auto& group) {
    Names topics;
    for (const auto& member : group.members) {
      add_topics(member.assignment, topics);
    }
    return topics;
  });
}

template <>
Refusal<StreamsGroupDescribeRequest> guard(GroupCall<StreamsGroupDescribeRequest>& call) {
  return guard_descriptions(call, [](const auto& group) {
    Names topics;
    if (group.topology && group.topology->subtopologies) {
      add_topics(*group.topology->subtopologies, topics);
    }
    return topics;
  });
}

template <> Refusal<ListGroupsRequest> guard(GroupCall<ListGroupsRequest>& call) {
  if (!call.access.allows_on_cluster(Operation::describe)) {
    amend(call, [access = call.access](ListGroupsResponse& response) {
      std::erase_if(response.groups, [&](const auto& group) {
        return !access.allows(Operation::describe, ResourceType::group, group.group_id);
      });
    });
  }
  return std::nullopt;
}

template <> Refusal<DeleteGroupsRequest> guard(GroupCall<DeleteGroupsRequest>& call) {
  filter_authorized(
      call, call.request.groups_names,
      [&](const std::string& id) {
        return call.access.check(Operation::remove, ResourceType::group, id);
      },
      [](auto& response, const std::string& id, const Error& error) {
        response.results.push_back({id, error.code});
      });
  return std::nullopt;
}

} // namespace beck::broker
