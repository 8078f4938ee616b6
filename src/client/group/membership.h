#pragma once

#include "client/consumer/consumer_settings.h"
#include "protocol/api/join_group.h"
#include "protocol/api/sync_group.h"

namespace beck::client {

/// One consumer's standing in a classic group, and what it must do next. It has no network and no
/// clock: GroupMember sends its requests and brings back the answers.
///
/// An eager member gives up all its partitions before it joins again. A cooperative one, whose only
/// assignor is cooperative-sticky, keeps them, and afterwards gives up those that it lost
/// (KIP-429).
class Membership {
public:
  enum class Step : uint8_t {
    release, ///< commit to_release(), stop reading it, and call on_released()
    join,    ///< send join_request()
    sync,    ///< send sync_request()
    rest,    ///< only heartbeats and commits
  };

  enum class Reaction : uint8_t {
    proceed,          ///< step() says what follows
    retry_later,      ///< the same coordinator, after a pause
    find_coordinator, ///< and then try again
    give_up,
  };

  /// `settings` outlives it.
  explicit Membership(const ConsumerSettings& settings) : settings_(settings) {}

  Step step() const;
  const std::string& member_id() const { return member_id_; }
  /// That of its partitions, or -1.
  int32_t generation() const { return generation_; }
  /// The coordinator may take these away at any error, without a release.
  const PartitionSet& owned() const { return owned_; }

  /// A change calls for a rebalance.
  void subscribe(std::set<std::string> topics);
  /// So does one in the partitions that this member, as leader, shared out.
  void on_partition_counts(const PartitionCounts& counts);

  PartitionSet to_release() const;
  void on_released();

  Result<protocol::JoinGroupRequest> join_request();
  /// For a response with no error, or with MEMBER_ID_REQUIRED.
  Status on_joined(const protocol::JoinGroupResponse& response);

  /// If it leads: the topics of all members, whose counts sync_request() needs.
  const std::set<std::string>& group_topics() const { return group_topics_; }
  Result<protocol::SyncGroupRequest> sync_request(const PartitionCounts& counts);
  Status on_synced(ByteView assignment);

  /// For the failure of any request to the coordinator.
  Reaction on_error(ErrorCode code);

private:
  /// What JoinGroup answered, until SyncGroup has.
  struct Round {
    int32_t generation = -1;
    Assignor assignor = Assignor::range;
    /// Empty unless this member is to assign.
    std::vector<Candidate> members;
  };

  bool is_cooperative() const;
  PartitionCounts of_group_topics(const PartitionCounts& counts) const;

  const ConsumerSettings& settings_;
  std::set<std::string> topics_;
  /// Those in the last JoinGroup.
  std::set<std::string> joined_topics_;
  std::string member_id_;
  int32_t generation_ = -1;
  bool needs_join_ = true;
  std::optional<Round> round_;
  PartitionSet owned_;
  PartitionSet last_assignment_;
  std::set<std::string> group_topics_;
  PartitionCounts assigned_counts_;
};

} // namespace beck::client
