#include "coordinator/group/group_shard.h"
#include "inspect/offline/shards.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"

namespace beck::inspect {

using namespace protocol;
using coordinator::GroupShard;

namespace {

Shards<GroupShard> shards_of(DirectoryContents& contents) {
  return {contents, offsets_topic, contents.group_shards,
          [] { return std::make_shared<GroupShard>(coordinator::GroupLimits()); }};
}

Result<const GroupShard*> groups_with(DirectoryContents& contents, const std::string& group) {
  return shards_of(contents).with("group", group);
}

} // namespace

template <>
Result<FindCoordinatorResponse> respond(DirectoryContents& contents,
                                        const FindCoordinatorRequest& request) {
  FindCoordinatorResponse response;
  const auto partitions = contents.partitions_of(
      request.key_type == coordinator_type::transaction ? transaction_state_topic : offsets_topic);
  for (const std::string& key : request.coordinator_keys) {
    const NodeId node = contents.server_of(
        partitions.empty() ? metadata::PartitionState()
                           : partitions[coordinator::shard_of(key, partitions.size())]);
    const auto& endpoints = contents.image->brokers.at(node).end_points;
    response.coordinators.push_back({key, node,
                                     endpoints.empty() ? "unknown" : endpoints.front().host,
                                     endpoints.empty() ? 0 : endpoints.front().port});
  }
  return response;
}

/// Whichever broker is asked has them all.
template <>
Result<ListGroupsResponse> respond(DirectoryContents& contents, const ListGroupsRequest&) {
  ListGroupsResponse response;
  BECK_ASSIGN(const auto shards, shards_of(contents).all());
  for (const GroupShard* shard : shards) {
    std::ranges::move(shard->list({}), std::back_inserter(response.groups));
  }
  return response;
}

template <>
Result<DescribeGroupsResponse> respond(DirectoryContents& contents,
                                       const DescribeGroupsRequest& request) {
  DescribeGroupsResponse response;
  for (const std::string& id : request.groups) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(contents, id));
    const auto group = shard->describe(id);
    response.groups.push_back(group ? *group
                                    : DescribeGroupsResponse::DescribedGroup{group.code(), {}, id});
  }
  return response;
}

template <>
Result<ConsumerGroupDescribeResponse> respond(DirectoryContents& contents,
                                              const ConsumerGroupDescribeRequest& request) {
  ConsumerGroupDescribeResponse response;
  coordinator::ClusterContext cluster(contents.image, {});
  for (const std::string& id : request.group_ids) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(contents, id));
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
Result<StreamsGroupDescribeResponse> respond(DirectoryContents& contents,
                                             const StreamsGroupDescribeRequest& request) {
  StreamsGroupDescribeResponse response;
  for (const std::string& id : request.group_ids) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(contents, id));
    const auto group = shard->streams_group(id);
    response.groups.push_back(
        group ? (*group)->describe()
              : StreamsGroupDescribeResponse::DescribedGroup{group.code(), {}, id});
  }
  return response;
}

template <>
Result<OffsetFetchResponse> respond(DirectoryContents& contents,
                                    const OffsetFetchRequest& request) {
  OffsetFetchResponse response;
  for (const OffsetFetchRequest::Group& group : request.groups) {
    BECK_ASSIGN(const GroupShard* const shard, groups_with(contents, group.group_id));
    response.groups.push_back({group.group_id, shard->fetch(group)});
  }
  return response;
}

} // namespace beck::inspect
