#pragma once

#include "coordinator/group/consumer_group.h"
#include "coordinator/group/pending_offsets.h"
#include "coordinator/group/share_group.h"
#include "coordinator/streams/streams_group.h"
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
  Status apply_pending(ProducerId producer, ByteView key, std::optional<ByteView> value) override;
  void end_transaction(ProducerId producer, bool commits) override;
  void on_loaded(Effects& effects) override;
  void on_unloaded(const Error& error) override;
  void on_timer(const std::string& key, Effects& effects) override;

  // group_shard.cpp
  void join(const JoinContext& join_context, Responder<protocol::JoinGroupResponse> responder,
            Effects& effects);
  void sync(const protocol::SyncGroupRequest& request,
            Responder<protocol::SyncGroupResponse> responder, Effects& effects);
  ErrorCode heartbeat(const protocol::HeartbeatRequest& request, Effects& effects);
  protocol::LeaveGroupResponse leave(const protocol::LeaveGroupRequest& request, Effects& effects);
  /// Fails with GROUP_ID_NOT_FOUND.
  Result<protocol::DescribeGroupsResponse::DescribedGroup> describe(const std::string& id) const;
  std::vector<protocol::ListGroupsResponse::ListedGroup>
  list(const protocol::ListGroupsRequest& request) const;
  /// A share group goes only once it has no state left. Until then this returns the partitions
  /// whose state is to be deleted, as ShareGroup::begin_deleting does.
  Result<PartitionSet> delete_group(const std::string& id, Effects& effects);

  // group_kinds.cpp
  Result<protocol::ConsumerGroupHeartbeatResponse>
  heartbeat(const protocol::ConsumerGroupHeartbeatRequest& request, protocol::Version version,
            const RequestOrigin& sender, Effects& effects);
  Result<StreamsGroup::Outcome> heartbeat(const protocol::StreamsGroupHeartbeatRequest& request,
                                          const RequestOrigin& sender, Effects& effects);
  /// These fail with GROUP_ID_NOT_FOUND, also for a group of another kind. A group that is made
  /// must be written to.
  Result<const ConsumerGroup*> consumer_group(const std::string& id) const;
  Result<const StreamsGroup*> streams_group(const std::string& id) const;
  Result<ShareGroup*> share_group(const std::string& id, bool makes_it = false);

  // group_offsets.cpp
  /// The response has the shape of the request. An error is that of every partition.
  Result<protocol::OffsetCommitResponse> commit(const protocol::OffsetCommitRequest& request,
                                                protocol::Version version, Effects& effects);
  /// The same by the rules of TxnOffsetCommit, for the runtime to write in a transaction.
  Result<protocol::OffsetCommitResponse>
  commit_in_transaction(const protocol::OffsetCommitRequest& request, Effects& effects);
  ErrorCode validate_offset_fetch(const protocol::OffsetFetchRequest::Group& request) const;
  /// With `requires_stable`, an offset that a transaction may yet change is UNSTABLE_OFFSET_COMMIT.
  FetchedOffsets fetch(const protocol::OffsetFetchRequest::Group& request,
                       bool requires_stable = false) const;
  Result<protocol::OffsetDeleteResponse>
  delete_offsets(const protocol::OffsetDeleteRequest& request, Effects& effects);
  /// Removes the offsets of topics, by name and id, that have been deleted.
  void forget_topics(const std::map<std::string, Uuid>& topics, Effects& effects);

private:
  struct Group {
    Group(const std::string& id, const GroupLimits& limits) : members(id, limits) {}

    /// Empty while the group is of another kind.
    ClassicGroup members;
    std::unique_ptr<AssignedGroup> modern;
    PendingOffsets::Committed offsets;
    PendingOffsets pending;

    /// Null for another kind.
    ConsumerGroup* consumer() const { return dynamic_cast<ConsumerGroup*>(modern.get()); }
    ShareGroup* share() const { return dynamic_cast<ShareGroup*>(modern.get()); }
    StreamsGroup* streams() const { return dynamic_cast<StreamsGroup*>(modern.get()); }
    bool is_empty() const {
      return modern ? modern->is_empty() : members.state() == ClassicGroup::State::empty;
    }
    /// Nothing if that cannot be told.
    std::optional<std::set<std::string>> subscribed_topics() const {
      return modern ? modern->subscribed_topics() : members.subscribed_topics();
    }
  };

  Group* find(const std::string& id);
  Group& find_or_add(const std::string& id);
  /// A record of a group of any kind but classic, or of none that is known.
  Status apply_assigned(ByteView key, std::optional<ByteView> value);
  /// Applies a change to a group of this kind, whose `Epoch` ends it when it goes.
  template <class Kind, class Epoch> void apply_to(auto change);
  /// Applies them at once, which may end any group that they are about.
  void write(std::vector<Record> records, Effects& effects);
  static std::vector<Record> tombstones_of(const std::string& id, const Group& group);
  /// Makes a consumer group of a classic group, or of none.
  Status upgrade(const std::string& id, Effects& effects);
  void downgrade_if_due(const std::string& id, Effects& effects);
  ErrorCode validate_offset_commit(const protocol::OffsetCommitRequest& request,
                                   protocol::Version version, Effects& effects);
  Result<protocol::OffsetCommitResponse> store_offsets(const protocol::OffsetCommitRequest& request,
                                                       Effects& effects) const;
  void schedule_expiry(Effects& effects) const;
  void expire(const std::string& id, const Group& group, Effects& effects) const;

  const GroupLimits limits_;
  std::map<std::string, Group> groups_;
  /// The groups in which each producer may have offsets pending.
  std::map<ProducerId, std::set<std::string>> transactions_;
};

} // namespace beck::coordinator
