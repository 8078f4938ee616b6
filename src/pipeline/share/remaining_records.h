#pragma once

#include "client/admin/log_ranges.h"
#include "client/share/share_offsets.h"
#include "client/share/share_session.h"

namespace beck::pipeline {

/// For -e in a share group: how many of the records that existed at the start may still come to
/// this member. It does no I/O.
///
/// The member sees only what it takes itself. The group's offsets tell of the rest: what other
/// members have finished, and the offsets that hold no record. Until they do, the count is too
/// high.
class RemainingRecords {
public:
  /// From the group's start offset to the end, for each partition.
  explicit RemainingRecords(const client::LogRanges& ranges);

  /// At most so many are neither finished nor held by this member.
  int64_t count() const;
  bool has_any_in(const TopicPartition& name) const;
  /// Whether this member holds one of them.
  bool holds_any() const;

  void on_taken(const TopicPartition& name, const client::RecordLock& lock);
  /// A record that is released, or whose lock is lost, `may_come_again`.
  void on_let_go(const client::RecordLock& lock, bool may_come_again);
  /// Any record that this member has finished may come again.
  void on_acknowledgements_lost();
  void on_group_offsets(const client::ShareOffsets& offsets);

private:
  struct Partition {
    client::LogRange range;
    int64_t count = 0;
    std::set<Offset> held;

    /// Of `unfinished` offsets from the start on, those that this member does not hold.
    int64_t without_held(int64_t unfinished) const;
  };

  std::map<TopicPartition, Partition> partitions_;
  /// Of the partitions in which this member has taken a record.
  std::map<client::PartitionId, TopicPartition> names_;
};

} // namespace beck::pipeline
