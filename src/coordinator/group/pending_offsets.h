#pragma once

#include "protocol/records/group_records.h"

#include <map>

namespace beck::coordinator {

/// One group's offsets that were committed in transactions that are still open (KIP-447).
///
/// Of two commits to a partition the later record wins, whichever transaction ends first, since
/// that is what compaction will leave.
class PendingOffsets {
public:
  using Committed = std::map<TopicPartition, protocol::OffsetCommitValue>;

  bool is_empty() const { return commits_.empty(); }
  bool has(const TopicPartition& partition) const { return commits_.contains(partition); }
  std::vector<TopicPartition> partitions() const;

  void add(ProducerId producer, const TopicPartition& partition,
           protocol::OffsetCommitValue offset);
  /// For a later commit outside any transaction.
  void supersede(const TopicPartition& partition);
  void remove(const TopicPartition& partition) { commits_.erase(partition); }
  /// Drops a producer's offsets, or moves them to `committed`.
  void end(ProducerId producer, bool commits, Committed& committed);

private:
  struct Commit {
    ProducerId producer;
    /// Nothing once it has been overtaken.
    std::optional<protocol::OffsetCommitValue> offset;
  };

  /// In the order of the log, one for each producer.
  std::map<TopicPartition, std::vector<Commit>> commits_;
};

} // namespace beck::coordinator
