#pragma once

#include "client/group/broker_assignment.h"
#include "client/group/group_protocol.h"
#include "protocol/api/consumer_group_describe.h"
#include "protocol/api/consumer_group_heartbeat.h"

namespace beck::client {

/// A member's side of the consumer protocol (KIP-848). Every heartbeat says all
/// that it wants and has, so a lost answer needs no repair.
class ConsumerGroupProtocol final : public GroupProtocol {
public:
  /// The references outlive it.
  ConsumerGroupProtocol(const ConsumerSettings& settings, const MetadataTracker::Topics& known)
      : settings_(settings), known_(known) {}

  Step step() const override;
  /// To be called with all new metadata, which may name an assigned topic.
  void subscribe(std::set<std::string> topics);
  bool lacks_names() const { return names_of(assigned_, known_).size() < assigned_.size(); }

  PartitionSet to_release() const override { return to_release_; }
  void on_released() override;

  protocol::ConsumerGroupHeartbeatRequest heartbeat_request();
  protocol::ConsumerGroupHeartbeatRequest leave_request() const;
  /// For a response with no error.
  void on_heartbeat(const protocol::ConsumerGroupHeartbeatResponse& response);

  /// Whether it owns all that is meant for it. A heartbeat does not tell of partitions that others
  /// have yet to give up, so this is known only from a description of the group.
  bool is_complete() const { return is_complete_; }
  void on_described(const protocol::ConsumerGroupDescribeResponse& response);

  ErrorAction on_error(ErrorCode code) override;

private:
  void reconcile();

  const ConsumerSettings& settings_;
  const MetadataTracker::Topics& known_;
  std::set<std::string> topics_;
  PartitionIds assigned_;
  /// owned(), by the ids under which it was assigned: a topic may be made anew meanwhile.
  std::map<PartitionId, TopicPartition> owned_by_id_;
  PartitionSet to_release_;
  bool must_heartbeat_ = true;
  /// The heartbeat that is out already lacks a change.
  bool has_changed_since_request_ = false;
  bool is_complete_ = false;
};

} // namespace beck::client
