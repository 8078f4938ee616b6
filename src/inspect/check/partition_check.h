#pragma once

#include "inspect/check/segment_check.h"
#include "inspect/survey.h"

namespace beck::inspect {

/// What is wrong with one partition's directory, and the plan for repairing it.
struct PartitionCheck {
  enum class Action : uint8_t {
    /// Whatever the plan below says, which may be nothing.
    repair_in_place,
    /// Empty it, so that the broker fetches it again.
    refetch,
    /// Rename it, as a broker would.
    set_aside,
    leave,
  };

  Replica replica;
  SegmentList files;
  /// Once it is planned, only those that stay.
  std::vector<SegmentCheck> segments;

  std::vector<Finding> findings;
  /// What follows from the repair, besides the offsets that are lost.
  std::vector<std::string> consequences;

  Action action = Action::repair_in_place;
  /// After the repair.
  Offset end_offset{0};
  /// Files to take out of the directory, in an order that leaves no hole.
  std::vector<std::string> discards;
  /// Their rows for this partition are wrong.
  std::vector<const Checkpoint*> wrong_checkpoints;
  /// Set if "partition.metadata" is to be written anew.
  Uuid topic_id;
  bool rewrites_epochs = false;
  bool writes_producer_snapshot = false;

  /// Lists the segments and gives them their rules. Next each of them is run.
  static PartitionCheck prepare(const Survey& survey, const Replica& replica);

  /// Judges the segments together. `accepts_loss` salvages a log even if a broker that leads the
  /// partition may have all of it.
  void conclude(const Survey& survey, bool accepts_loss);

  bool has_holes() const;
  bool has_flaws() const;
  /// Changes the action, and gives every finding so far this remedy.
  void set_action(Action how, const std::string& remedy);
  /// Plans to take a segment's files out, and forgets it.
  void discard_segment(size_t index);
};

// The steps of conclude(), each in the file of its name.

/// Settles which offsets are lost at the ends of segments, and where the log ends.
void find_losses(PartitionCheck& check);
/// Corrects a batch whose leader epoch is wrong, and checks "leader-epoch-checkpoint".
void check_epochs(PartitionCheck& check, LeaderEpoch current_epoch);
/// Checks the producers' snapshots and the ".txnindex" files.
void check_producers(PartitionCheck& check);
/// Checks the snapshots and "quorum-state", and plans the log's repair.
void check_metadata_log(PartitionCheck& check, const Survey& survey, bool accepts_loss);

} // namespace beck::inspect
