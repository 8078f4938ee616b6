#pragma once

#include "coordinator/group/classic_group.h"
#include "coordinator/group/modern_group.h"
#include "protocol/api/consumer_group_heartbeat.h"

namespace beck::coordinator {

/// A group of the consumer protocol (KIP-848). A partition goes to its next member only once the
/// last has confirmed giving it up, or is gone. During a migration it has classic members too.
class ConsumerGroup final : public ModernGroup {
public:
  using InstanceId = std::optional<std::string>;

  explicit ConsumerGroup(std::string id) : ModernGroup(GroupKind::consumer, std::move(id)) {}

  // consumer_group.cpp
  std::string_view state_name() const override;
  void apply(ModernChange change) override;
  /// What can be checked of a heartbeat without the group.
  static Status check(const protocol::ConsumerGroupHeartbeatRequest& request,
                      protocol::Version version, const config::GroupConfig& config);
  Result<protocol::ConsumerGroupHeartbeatResponse>
  heartbeat(const protocol::ConsumerGroupHeartbeatRequest& request, const RequestOrigin& sender,
            Effects& effects);
  protocol::ConsumerGroupDescribeResponse::DescribedGroup describe(ClusterContext& cluster) const;
  ErrorCode validate_offset_commit(const protocol::OffsetCommitRequest& request,
                                   protocol::Version version) const override;
  ErrorCode validate_offset_fetch(const std::optional<std::string>& member_id,
                                  int32_t epoch) const override;

  // consumer_migration.cpp
  protocol::JoinGroupResponse join(const JoinContext& join_context, Effects& effects);
  protocol::SyncGroupResponse sync(const protocol::SyncGroupRequest& request, Effects& effects);
  ErrorCode heartbeat(const protocol::HeartbeatRequest& request, Effects& effects);
  std::vector<protocol::LeaveGroupResponse::MemberResponse>
  leave(const std::vector<protocol::LeaveGroupRequest::MemberIdentity>& leavers, Effects& effects);
  /// The members of a classic group as they would be here. Fails with GROUP_ID_NOT_FOUND.
  static Result<Members> convert(const ClassicGroup& classic, const metadata::ClusterImage& image);
  /// Makes those, one or more, the members of this new group, at their generation. Unless they were
  /// settled, the next heartbeat raises the epoch.
  void adopt(Members members, bool were_settled, Effects& effects);
  /// This as a classic group, if it has members and they all speak that protocol.
  std::optional<protocol::GroupMetadataValue> as_classic(const Effects& effects) const;

private:
  std::vector<int32_t> assignable(const metadata::Topic& topic) const override;
  void run_assignor(const Assignable& topics, std::span<Subscriber> members,
                    const Effects& effects) const override;
  std::string preferred_assignor(const config::GroupConfig& config) const;

  /// By its instance id if there is one. Fails with UNKNOWN_MEMBER_ID or FENCED_INSTANCE_ID.
  Result<Member*> find_member(const std::string& member_id, const InstanceId& instance_id);
  Result<Member*> find_classic_member(const protocol::HeartbeatRequest& sender);
  Status check_sender(const protocol::ConsumerGroupHeartbeatRequest& request,
                      const std::optional<PartitionSet>& owned);
  Status leave(const protocol::ConsumerGroupHeartbeatRequest& request, Effects& effects);
  /// Gives a joining member the place of its instance's last, if there is one.
  void succeed(const std::string& member_id, const InstanceId& instance_id, Effects& effects);
  /// Step 3. `owned` is what the member says that it has, if it says.
  void reconcile(const std::string& member_id, const std::optional<PartitionSet>& owned,
                 bool has_resubscribed, Effects& effects);
  CurrentAssignment next_assignment(const Member& member, const std::optional<PartitionSet>& owned,
                                    const metadata::ClusterImage& image) const;
  bool is_shared_by_classic_members(const std::string& protocol_name) const;
  void expect_rejoin(Member& member, Effects& effects) const;

  /// The partitions that somebody has, or has yet to give up.
  std::map<PartitionId, int> held_;
};

} // namespace beck::coordinator
