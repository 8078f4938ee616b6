#pragma once

#include "replica/reading.h"

namespace beck::replica {

/// A ListOffsets query that has been planned under the partition's lock, to be run outside it.
struct OffsetSearch {
  /// The answer unless one of the segments has a better one.
  Result<storage::TimedOffset> otherwise = storage::TimedOffset();
  std::vector<storage::Segment> segments;
  int64_t timestamp = 0;
  Offset start;
  Offset end;

  /// It waits for the disk if there are any segments.
  Result<storage::TimedOffset> run() const;
};

/// What a reader may see of a replica's log, by its isolation level. It is a view that lasts only
/// while the partition's lock is held, and it never waits for the disk.
class LogReader {
public:
  LogReader(const TopicPartition& name, const storage::Log& log, Offset high_watermark)
      : name_(name), log_(log), high_watermark_(high_watermark) {}

  /// The offset whose change wakes such a reader.
  Offset watched_offset(Isolation isolation) const {
    return isolation == Isolation::none ? log_.end_offset() : high_watermark_;
  }
  Offset readable_end(Isolation isolation) const {
    return isolation == Isolation::committed ? log_.stable_offset(high_watermark_)
                                             : watched_offset(isolation);
  }

  /// `limits.end` is ignored. Fails with OFFSET_OUT_OF_RANGE.
  Result<PlannedFetch> plan_fetch(const FetchPosition& position, storage::ReadLimits limits,
                                  Isolation isolation) const;

  /// `query` is a time, or one of protocol::offset_query. `epoch_start` is where `epoch` began if
  /// this replica leads it, and otherwise unset.
  OffsetSearch plan_search(int64_t query, Isolation isolation, LeaderEpoch epoch,
                           Offset epoch_start) const;
  static bool searches_by_time(int64_t query);

  /// Where a follower with this log fetches from: its end or, if a segment is missing, where that
  /// began.
  FetchPosition follower_position(LeaderEpoch epoch) const;

private:
  const TopicPartition& name_;
  const storage::Log& log_;
  const Offset high_watermark_;
};

} // namespace beck::replica
