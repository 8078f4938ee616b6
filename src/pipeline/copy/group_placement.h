#pragma once

#include "client/admin/group_offsets.h"
#include "pipeline/copy/topic_copy.h"

namespace beck::pipeline {

/// Puts the source's consumer groups at the same records in the destination.
///
/// It moves a group only when the source's has moved, and never back from where someone else has
/// put it. So a run after the consumers have switched over does not disturb them.
class GroupPlacement {
public:
  /// The references outlive it.
  GroupPlacement(client::Admin& source, client::Admin& destination)
      : source_(source), destination_(destination) {}

  /// Takes up where earlier runs have placed the groups of this topic.
  void load(const TopicCopy& copy, const ProgressTopic& progress);

  /// All records and positions must be committed. It commits what it has placed.
  Status place(const TopicCopies& copies, DestinationWriter& writer);

  /// The groups that are where they should be, and why each of the others is not, as of the last
  /// place().
  const std::set<std::string>& placed() const { return placed_; }
  const std::map<std::string, std::string>& unplaced() const { return unplaced_; }

private:
  struct Placement {
    Offset source;
    Offset destination;
  };
  struct Move {
    std::string key;
    Placement placement;
    std::string metadata;
    /// No copied record is left for the group.
    bool is_at_end = false;
  };
  /// By the destination's partition.
  using Moves = std::map<TopicPartition, Move>;

  Moves moves_of(const std::string& group, const client::CommittedOffsets& offsets,
                 const TopicCopies& copies) const;
  Status pass_markers(std::map<std::string, Moves>& moves);
  Status move_group(const std::string& group, Moves& moves);

  client::Admin& source_;
  client::Admin& destination_;
  /// By their keys in the progress topic.
  std::map<std::string, Placement> placements_;
  std::set<std::string> placed_;
  std::map<std::string, std::string> unplaced_;
};

} // namespace beck::pipeline
