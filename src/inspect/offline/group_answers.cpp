#include "coordinator/group/group_shard.h"
#include "inspect/offline/shards.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

namespace beck::inspect {

using namespace protocol;
using coordinator::GroupShard;

namespace {

Shards<GroupShard> shards_of(Holdings& holdings) {
  return {holdings, offsets_topic, holdings.group_shards,
          [] { return std::make_shared<GroupShard>(coordinator::GroupLimits()); }};
}

Result<const GroupShard*> groups_with(Holdings& holdings, const std::string& group) {
  return shards_of(holdings).with("group", group);
}

} // namespace

template <>
Result<FindCoordinatorResponse> respond(Holdings& holdings, const FindCoordinatorRequest& request) {
  FindCoordinatorResponse response;
  const auto partitions = holdings.partitions_of(
      request.key_type == coordinator_type::transaction ? transaction_state_topic : offsets_topic);
  for (const std::string& key : request.coordinator_keys) {
    const NodeId node = holdings.server_of(
        partitions.empty() ? metadata::PartitionState()
                           : partitions[coordinator::shard_of(key, partitions.size())]);
    const auto& endpoints = holdings.image->brokers.at(node).end_points;
    response.coordinators.push_back({key, node,
                                     endpoints.empty() ? "unknown" : endpoints.front().host,
                                     endpoints.empty() ? 0 : endpoints.front().port});
  }
  return response;
}

/// Whichever broker is asked has them all.
template <> Result<ListGroupsResponse> respond(Holdings& holdings, const ListGroupsRequest&) {
  ListGroupsResponse response;
  BECK_ASSIGN(const auto shards, shards_of(holdings).all());
  for (const GroupShard* shard : shards) {
    std::ranges::move(shard->list({}), std::back_inserter(response.groups));
  }
  return response;
}

template <>
Result<DescribeGroupsResponse> respond(Holdings& holdings, const DescribeGroupsRequest& request) {
  DescribeGroupsResponse response;
  for (const std::string& id : request.groups) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(holdings, id));
    const auto group = shard->describe(id);
    response.groups.push_back(group ? *group
                                    : DescribeGroupsResponse::DescribedGroup{group.code(), {}, id});
  }
  return response;
}

template <>
Result<ConsumerGroupDescribeResponse> respond(Holdings& holdings,
                                              const ConsumerGroupDescribeRequest& request) {
  ConsumerGroupDescribeResponse response;
  coordinator::Surroundings cluster(holdings.image, {});
  for (const std::string& id : request.group_ids) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(holdings, id));
    if (const auto group = shard->consumer_group(id)) {
      response.groups.push_back((*group)->describe(cluster));
      continue;
    }
    const auto shared = shard->list({.types_filter = {"share"}});
    if (std::ranges::count(shared, id, &ListGroupsResponse::ListedGroup::group_id) > 0) {
      return failure("'{}' is not a consumer group but a share group", id);
    }
    response.groups.push_back({ErrorCode::group_id_not_found, {}, id});
  }
  return response;
}

template <>
Result<StreamsGroupDescribeResponse> respond(Holdings& holdings,
                                             const StreamsGroupDescribeRequest& request) {
  StreamsGroupDescribeResponse response;
  for (const std::string& id : request.group_ids) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(holdings, id));
    const auto group = shard->streams_group(id);
    response.groups.push_back(
        group ? (*group)->describe()
              : StreamsGroupDescribeResponse::DescribedGroup{group.code(), {}, id});
  }
  return response;
}

template <>
Result<OffsetFetchResponse> respond(Holdings& holdings, const OffsetFetchRequest& request) {
  OffsetFetchResponse response;
  for (const OffsetFetchRequest::Group& group : request.groups) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(holdings, group.group_id));
    response.groups.push_back({group.group_id, shard->fetch(group)});
  }
  return response;
}

} // namespace beck::inspect
