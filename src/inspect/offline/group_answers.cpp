#include "coordinator/group/group_shard.h"
#include "coordinator/runtime.h"
#include "coordinator/shard_loader.h"
#include "inspect/offline/answers.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/topic_name.h"

namespace beck::inspect {

using namespace protocol;
using coordinator::GroupShard;

namespace {

/// A cluster that has had no group has no such topic.
std::span<const metadata::PartitionState> offsets_partitions(const Holdings& holdings) {
  const metadata::Topic* topic = holdings.image->topics.find(offsets_topic);
  return topic != nullptr ? std::span(topic->partitions)
                          : std::span<const metadata::PartitionState>();
}

/// Null if no directory has the partition.
Result<const GroupShard*> shard_at(Holdings& holdings, int32_t index) {
  if (!holdings.shards.contains(index)) {
    BECK_ASSIGN(StoredLog* const log, holdings.log_of({std::string(offsets_topic), index}));
    const auto groups =
        log != nullptr ? std::make_shared<GroupShard>(coordinator::GroupLimits()) : nullptr;
    if (log != nullptr) {
      holdings.check_is_committed(*log, log->end_offset());
      coordinator::ShardReplay replay(*groups);
      BECK_TRY(log->visit(log->start_offset(), [&](const record::Batch& batch) -> Result<bool> {
        const Status applied = replay.apply(batch);
        return applied ? Result<bool>(true) : applied.error().within(log->replica().path);
      }));
    }
    holdings.shards[index] = groups;
  }
  return holdings.shards[index].get();
}

Result<const GroupShard*> groups_with(Holdings& holdings, const std::string& group) {
  static const GroupShard none(coordinator::GroupLimits{});
  const size_t count = offsets_partitions(holdings).size();
  if (count == 0) {
    return &none;
  }
  const int32_t index = coordinator::shard_of(group, count);
  BECK_ASSIGN(const GroupShard* const shard, shard_at(holdings, index));
  if (shard == nullptr) {
    return failure("cannot read group '{}', which is kept in {}-{}", group, offsets_topic, index);
  }
  return shard;
}

} // namespace

template <>
Result<FindCoordinatorResponse> respond(Holdings& holdings, const FindCoordinatorRequest& request) {
  FindCoordinatorResponse response;
  const auto partitions = offsets_partitions(holdings);
  for (const std::string& group : request.coordinator_keys) {
    const NodeId node = holdings.server_of(
        partitions.empty() ? metadata::PartitionState()
                           : partitions[coordinator::shard_of(group, partitions.size())]);
    const auto& endpoints = holdings.image->brokers.at(node).end_points;
    response.coordinators.push_back({group, node,
                                     endpoints.empty() ? "unknown" : endpoints.front().host,
                                     endpoints.empty() ? 0 : endpoints.front().port});
  }
  return response;
}

/// Whichever broker is asked has them all.
template <> Result<ListGroupsResponse> respond(Holdings& holdings, const ListGroupsRequest&) {
  ListGroupsResponse response;
  for (int32_t index = 0; index < std::ssize(offsets_partitions(holdings)); ++index) {
    BECK_ASSIGN(const GroupShard* const shard, shard_at(holdings, index));
    if (shard != nullptr) {
      std::ranges::move(shard->list({}), std::back_inserter(response.groups));
    }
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
