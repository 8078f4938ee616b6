#pragma once

#include "coordinator/group/modern_group.h"
#include "protocol/api/share_group_describe.h"
#include "protocol/api/share_group_heartbeat.h"

namespace beck::coordinator {

/// Partitions whose state is to be initialised in __share_group_state, at this state epoch.
struct Initialization {
  std::map<PartitionId, Offset> start_offsets;
  int32_t state_epoch = 0;
};

/// The members of a share group (KIP-932). They own nothing, so each goes straight to its target.
///
/// A partition is assigned only once it has a state, which another coordinator keeps. Changing that
/// takes three steps: a begin_ method here, the change there, and a finish_ method here.
class ShareGroup final : public ModernGroup {
public:
  explicit ShareGroup(std::string id) : ModernGroup(GroupKind::share, std::move(id)) {}

  std::string_view state_name() const override { return is_empty() ? "Empty" : "Stable"; }
  void apply(ModernChange change) override;
  /// It has no offsets of this kind.
  ErrorCode validate_offset_commit(const protocol::OffsetCommitRequest&,
                                   protocol::Version) const override {
    return ErrorCode::group_id_not_found;
  }
  ErrorCode validate_offset_fetch(const std::optional<std::string>&, int32_t) const override {
    return ErrorCode::none;
  }

  /// What can be checked of a heartbeat without the group.
  static Status check(const protocol::ShareGroupHeartbeatRequest& request);
  Result<protocol::ShareGroupHeartbeatResponse>
  heartbeat(const protocol::ShareGroupHeartbeatRequest& request, const RequestOrigin& sender,
            Effects& effects);
  protocol::ShareGroupDescribeResponse::DescribedGroup
  describe(const metadata::ClusterImage& image) const;

  const StatePartitionMetadata& topics() const { return topics_; }
  /// For the subscribed partitions that have no state, unless that is under way.
  Initialization begin_initializing(Effects& effects);
  /// For partitions that exist. Fails with NON_EMPTY_GROUP.
  Result<Initialization> begin_resetting(std::map<PartitionId, Offset> start_offsets,
                                         Effects& effects);
  void finish_initializing(const Initialization& done, Effects& effects);
  /// Returns the partitions of those of the topics that may have a state. Fails with
  /// NON_EMPTY_GROUP.
  Result<PartitionSet> begin_deleting(const std::set<Uuid>& topics, Effects& effects);
  /// Those of its topics that no longer exist.
  std::set<Uuid> deleted_topics(const metadata::ClusterImage& image) const;
  /// Also for topics that have been deleted.
  void finish_deleting(const std::set<Uuid>& topics, Effects& effects);

private:
  std::vector<int32_t> assignable(const metadata::Topic& topic) const override;
  void run_assignor(const Assignable& topics, std::span<Subscriber> members,
                    const Effects& effects) const override;
  Status check_is_empty() const;
  Initialization begin(std::map<PartitionId, Offset> start_offsets, Effects& effects);

  StatePartitionMetadata topics_;
  int64_t retry_initializing_ms_ = 0;
};

} // namespace beck::coordinator
