#pragma once

#include "coordinator/group/group_shard.h"

namespace beck::inspect {

/// The groups in one partition of __consumer_offsets, as last written: those of the broker's own
/// coordinator, and the names of streams groups, which only Kafka writes.
class StoredGroups final : public coordinator::StateMachine {
public:
  StoredGroups() : shard_(coordinator::GroupLimits()) {}

  Status apply(ByteView key, std::optional<ByteView> value) override;
  Status apply_pending(ProducerId producer, ByteView key, std::optional<ByteView> value) override {
    return shard_.apply_pending(producer, key, value);
  }
  void end_transaction(ProducerId producer, bool commits) override {
    shard_.end_transaction(producer, commits);
  }
  void on_loaded(coordinator::Effects&) override {}
  void on_timer(const std::string&, coordinator::Effects&) override {}

  const coordinator::GroupShard& shard() const { return shard_; }
  std::vector<protocol::ListGroupsResponse::ListedGroup> list() const;
  /// Fails with GROUP_ID_NOT_FOUND unless it has the consumer protocol (KIP-848).
  Result<protocol::ConsumerGroupDescribeResponse::DescribedGroup>
  describe(const std::string& id, coordinator::Surroundings& cluster) const;

private:
  coordinator::GroupShard shard_;
  std::set<std::string> streams_groups_;
};

} // namespace beck::inspect
