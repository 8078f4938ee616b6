#pragma once

#include "client/consumer/consumer.h"

namespace beck::pipeline {

/// The records of one partition that a worker has taken from its consumer and has not finished, in
/// order. The consumer hands out the records of all partitions in one line, so those of a busy
/// partition must be taken to reach the others'. What does not fit is passed over, and fetched
/// again when the backlog is empty.
class PartitionBacklog {
public:
  /// `consumer` outlives the backlog.
  explicit PartitionBacklog(client::Consumer& consumer) : consumer_(consumer) {}

  /// Pops `record`, which the consumer's peek() has given. It is kept if the backlog is empty or
  /// takes less than `max_bytes` of memory.
  void take(const client::ConsumedRecord& record, int64_t max_bytes);

  /// Null if there is none. It lasts until confirm_first() or put_back_unwanted().
  const client::ConsumedRecord* first() const {
    return records_.empty() ? nullptr : &records_.front().record;
  }
  /// Whether the partition has been revoked since the first record was read.
  bool is_first_revoked() const {
    return !records_.empty() && records_.front().mark.partition->is_revoked;
  }
  /// Lets the first record be committed, and removes it.
  void confirm_first();

  /// Gives the consumer back the records that were revoked, for which a rebalance waits, and if no
  /// record is left, those that were passed over. The first record must not be in use.
  void put_back_unwanted();

private:
  struct Entry {
    /// It points into `bytes`, and to the name in `mark`.
    client::ConsumedRecord record;
    std::vector<char> bytes;
    client::Checkpoint::Mark mark;

    int64_t memory() const { return static_cast<int64_t>(sizeof(Entry) + bytes.size()); }
  };
  struct Place {
    client::PartitionHandle partition;
    Offset offset;
  };

  static Entry copy_of(const client::ConsumedRecord& record);
  void remove_first();

  client::Consumer& consumer_;
  std::deque<Entry> records_;
  int64_t memory_ = 0;
  /// The first record that did not fit. All later ones are passed over too.
  std::optional<Place> passed_over_;
};

} // namespace beck::pipeline
