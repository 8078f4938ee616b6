#pragma once

#include "coordinator/group/group_shard.h"
#include "metadata/cluster_image.h"
#include "protocol/api/consumer_group_describe.h"
#include "protocol/records/consumer_group_records.h"

namespace beck::inspect {

/// The groups in one partition of __consumer_offsets, as last written. Offsets and classic groups
/// are left to the broker's own coordinator; this adds the kinds of group that only Kafka writes.
class StoredGroups final : public coordinator::StateMachine {
public:
  StoredGroups() : classic_(coordinator::GroupLimits()) {}

  Status apply(ByteView key, std::optional<ByteView> value) override;
  void on_loaded(coordinator::Effects&) override {}
  void on_timer(const std::string&, coordinator::Effects&) override {}

  const coordinator::GroupShard& classic() const { return classic_; }
  std::vector<protocol::ListGroupsResponse::ListedGroup> list() const;
  /// Fails with GROUP_ID_NOT_FOUND unless it has the consumer protocol (KIP-848).
  Result<protocol::ConsumerGroupDescribeResponse::DescribedGroup>
  describe(const std::string& id, const metadata::ClusterImage& image) const;

private:
  /// A member's three records, each by its id.
  struct ConsumerGroup {
    std::optional<protocol::ConsumerGroupMetadataValue> metadata;
    std::optional<protocol::ConsumerGroupTargetAssignmentMetadataValue> target;
    std::map<std::string, protocol::ConsumerGroupMemberMetadataValue> members;
    std::map<std::string, protocol::ConsumerGroupTargetAssignmentMemberValue> targets;
    std::map<std::string, protocol::ConsumerGroupCurrentMemberAssignmentValue> assignments;

    std::string state() const;
  };

  coordinator::GroupShard classic_;
  /// One without metadata has been deleted.
  std::map<std::string, ConsumerGroup> consumer_groups_;
  /// The types of share and streams groups.
  std::map<std::string, std::string> others_;
};

} // namespace beck::inspect
