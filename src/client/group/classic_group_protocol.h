#pragma once

#include "client/group/group_protocol.h"
#include "protocol/api/join_group.h"
#include "protocol/api/sync_group.h"

namespace beck::client {

/// A member's side of the classic protocol, with JoinGroup and SyncGroup.
///
/// An eager member gives up all its partitions before it joins again. A cooperative one, whose only
/// assignor is cooperative-sticky, keeps them, and afterwards gives up those that it lost
/// (KIP-429).
class ClassicGroupProtocol final : public GroupProtocol {
public:
  /// `settings` outlives it.
  explicit ClassicGroupProtocol(const ConsumerSettings& settings) : settings_(settings) {}

  Step step() const override;

  /// A change calls for a rebalance.
  void subscribe(std::set<std::string> topics);
  /// So does one in the partitions that this member, as leader, shared out.
  void on_partition_counts(const PartitionCounts& counts);

  PartitionSet to_release() const override;
  void on_released() override;

  Result<protocol::JoinGroupRequest> join_request();
  /// For a response with no error, or with MEMBER_ID_REQUIRED.
  Status on_joined(const protocol::JoinGroupResponse& response);

  /// If it leads: the topics of all members, whose counts sync_request() needs.
  const std::set<std::string>& group_topics() const { return group_topics_; }
  Result<protocol::SyncGroupRequest> sync_request(const PartitionCounts& counts);
  Status on_synced(ByteView assignment);

  ErrorAction on_error(ErrorCode code) override;

private:
  /// What JoinGroup answered, until SyncGroup has.
  struct Round {
    int32_t generation = -1;
    Assignor assignor = Assignor::range;
    /// Empty unless this member is to assign.
    std::vector<MemberSubscription> members;
  };

  bool is_cooperative() const;
  PartitionCounts of_group_topics(const PartitionCounts& counts) const;

  const ConsumerSettings& settings_;
  std::set<std::string> topics_;
  /// Those in the last JoinGroup.
  std::set<std::string> joined_topics_;
  bool needs_join_ = true;
  std::optional<Round> round_;
  PartitionSet last_assignment_;
  std::set<std::string> group_topics_;
  PartitionCounts assigned_counts_;
};

} // namespace beck::client
