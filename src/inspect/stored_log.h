#pragma once

#include "inspect/abort_search.h"
#include "inspect/segment_list.h"
#include "inspect/survey.h"
#include "storage/producer_state.h"
#include "storage/segment.h"

#include <set>

namespace beck::inspect {

/// A partition's log, for reading only, up to where it ended when it was opened. A broker may be
/// at work on it. It needs no index to be right, and passes over damage.
class StoredLog {
public:
  /// Returns whether to go on.
  using Visitor = Callback<Result<bool>(const record::Batch&)>;

  /// The survey outlives it.
  static Result<StoredLog> open(const Survey& survey, const Replica& replica);

  const Replica& replica() const { return *replica_; }
  const std::vector<SegmentFile>& segments() const { return list_.segments; }
  Offset start_offset() const { return start_; }
  Offset end_offset() const { return end_; }
  /// Of its last batch.
  LeaderEpoch last_epoch() const { return last_epoch_; }
  /// The end, unless the partition is replicated; then the last that was checkpointed.
  Offset high_watermark() const;
  /// A sentence for each place where records were passed over.
  const std::set<std::string>& damage() const { return damage_; }

  /// Shows the batches from the one that holds `from`.
  Status visit(Offset from, const Visitor& on_batch);

  Result<std::vector<storage::SegmentSummary>> summarise();
  /// The first record whose timestamp is this or later. Its offset is unset if there is none.
  Result<storage::TimedOffset> find_time(int64_t timestamp);

  /// As of the end. It lasts as long as the log.
  Result<const storage::ProducerState*> producers();
  /// Where the oldest open transaction starts, or the end.
  Result<Offset> stable_offset();
  /// The aborted transactions that overlap [from, end), by the indexes and by the markers.
  Result<std::vector<storage::AbortedTransactionEntry>> aborted_between(Offset from, Offset end);

private:
  static constexpr Offset unknown_end{INT64_MAX};

  StoredLog(const Replica& replica, bool may_have_gaps)
      : replica_(&replica), may_have_gaps_(may_have_gaps) {}

  Status list_segments();
  /// `next` is the offset that is wanted, and moves on.
  Result<bool> visit_segment(size_t index, Offset& next, const Visitor& on_batch);
  /// An offset of the segment before which no record has this timestamp or a later one.
  Offset offset_before_time(size_t index, int64_t timestamp);
  Status search_aborts(Offset from, Offset end);
  void note_gap(Offset first, Offset end, const std::string& cause);

  const Replica* replica_;
  bool may_have_gaps_;
  SegmentList list_;
  Offset start_{0};
  Offset end_ = unknown_end;
  LeaderEpoch last_epoch_;
  std::set<std::string> damage_;
  /// Where the last visit stopped, so that reading on needs no index.
  std::pair<Offset, storage::OffsetIndexEntry> last_place_;
  std::optional<storage::ProducerState> producers_;
  AbortSearch aborts_;
  /// The same as last_place_ for that search, which runs ahead of the reader.
  std::pair<Offset, storage::OffsetIndexEntry> search_place_;
};

} // namespace beck::inspect
