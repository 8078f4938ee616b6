#pragma once

#include "coordinator/group/classic_group.h"
#include "protocol/api/list_groups.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_delete.h"
#include "protocol/api/offset_fetch.h"

namespace beck::coordinator {

/// The groups, and their offsets, that belong to one partition of __consumer_offsets.
///
/// In requests about offsets every topic has its name, and its id if it exists; the caller has
/// looked up whichever the client left out.
class GroupShard final : public StateMachine {
public:
  using FetchedOffsets = std::vector<protocol::OffsetFetchResponse::Topics>;

  explicit GroupShard(const GroupLimits& limits) : limits_(limits) {}

  Status apply(ByteView key, std::optional<ByteView> value) override;
  void on_loaded(Effects& effects) override;
  void on_timer(const std::string& key, Effects& effects) override;

  // group_shard.cpp
  void join(const Joiner& joiner, Responder<protocol::JoinGroupResponse> responder,
            Effects& effects);
  void sync(const protocol::SyncGroupRequest& request,
            Responder<protocol::SyncGroupResponse> responder, Effects& effects);
  ErrorCode heartbeat(const protocol::HeartbeatRequest& request, Effects& effects);
  protocol::LeaveGroupResponse leave(const protocol::LeaveGroupRequest& request, Effects& effects);
  /// Fails with GROUP_ID_NOT_FOUND.
  Result<protocol::DescribeGroupsResponse::DescribedGroup> describe(const std::string& id) const;
  std::vector<protocol::ListGroupsResponse::ListedGroup>
  list(const protocol::ListGroupsRequest& request) const;
  ErrorCode delete_group(const std::string& id, Effects& effects);

  // group_offsets.cpp
  /// The response has the shape of the request. An error is that of every partition.
  Result<protocol::OffsetCommitResponse> commit(const protocol::OffsetCommitRequest& request,
                                                protocol::Version version, Effects& effects);
  FetchedOffsets fetch(const protocol::OffsetFetchRequest::Group& request) const;
  Result<protocol::OffsetDeleteResponse>
  delete_offsets(const protocol::OffsetDeleteRequest& request, Effects& effects);
  /// Removes the offsets of topics, by name and id, that have been deleted.
  void forget_topics(const std::map<std::string, Uuid>& topics, Effects& effects) const;

private:
  struct Group {
    Group(const std::string& id, const GroupLimits& limits) : members(id, limits) {}

    ClassicGroup members;
    std::map<TopicPartition, protocol::OffsetCommitValue> offsets;
  };

  Group* find(const std::string& id);
  Group& find_or_add(const std::string& id);
  void schedule_expiry(Effects& effects) const;
  void expire(const std::string& id, const Group& group, Effects& effects) const;

  const GroupLimits limits_;
  std::map<std::string, Group> groups_;
};

} // namespace beck::coordinator
