#pragma once

#include "coordinator/cluster_context.h"
#include "coordinator/group/current_assignment.h"
#include "coordinator/state_machine.h"
#include "protocol/records/share_group_records.h"

#include <variant>

// The records of __consumer_offsets for consumer groups (KIP-848) and share groups (KIP-932). The
// two have the same parts under different record types, so one set of types stands for both.

namespace beck::coordinator {

enum class GroupKind : uint8_t { consumer, share };

struct GroupEpoch {
  int32_t epoch = 1;
  /// Of the subscribed topics' ids and sizes, to notice when they change.
  int64_t topics_hash = 0;
};

/// What a member says of itself.
struct MemberMetadata {
  using Classic = protocol::ConsumerGroupMemberMetadataValue::ClassicMemberMetadata;

  std::optional<std::string> instance_id;
  std::optional<std::string> rack_id;
  std::string client_id;
  std::string client_host;
  std::set<std::string> topics;
  std::string pattern;
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::string> assignor;
  /// For a member that speaks the classic protocol.
  std::optional<Classic> classic;

  bool operator==(const MemberMetadata&) const = default;
};

using CurrentAssignment = CurrentAssignmentOf<PartitionId>;

struct PatternMatches {
  std::set<std::string> topics;
  int64_t image_offset = 0;
  int64_t matched_at_ms = 0;
};

/// Which partitions of a share group have a state in __share_group_state.
struct StatePartitionMetadata {
  struct Topic {
    std::string name;
    std::set<int32_t> partitions;
  };
  using Topics = std::map<Uuid, Topic>;

  Topics initializing;
  Topics initialized;
  /// Without partitions.
  Topics deleting;
};

/// Kafka before 4.1 listed the subscribed topics. The record only has to go with its group.
struct TopicList {};

struct ModernChange {
  template <class... Parts> using OneOf = std::variant<std::optional<Parts>...>;

  GroupKind kind = GroupKind::consumer;
  std::string group;
  /// The member, or the pattern.
  std::string subject;
  /// A PartitionSet is a member's target. No value makes a tombstone.
  OneOf<GroupEpoch, TargetEpoch, MemberMetadata, PartitionSet, CurrentAssignment, PatternMatches,
        StatePartitionMetadata, TopicList>
      value;
};

Record encode_change(const ModernChange& change);
/// Nothing for a record of another kind.
Result<std::optional<ModernChange>> decode_modern_change(ByteView key,
                                                         std::optional<ByteView> value);

/// Between the forms of a set of partitions.
std::vector<protocol::PartitionsOfTopic> by_topic(const PartitionSet& partitions);
PartitionSet to_set(const std::vector<protocol::PartitionsOfTopic>& topics);
CurrentAssignment::Units at_epoch(const PartitionSet& partitions, int32_t epoch);

} // namespace beck::coordinator
