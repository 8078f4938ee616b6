#pragma once

#include "inspect/check/finding.h"
#include "inspect/scan/segment_walk.h"
#include "inspect/segment_list.h"

#include <atomic>

namespace beck::inspect {

/// Bytes of a segment's log that have to change.
struct DamagedRange {
  int64_t position = 0;
  int64_t size = 0;
  std::string problem;
  /// The offsets that are missing here or, if the flaw is corrected, those of its batch.
  std::optional<OffsetRange> offsets;
  /// What takes the bytes' place: the right value, an empty batch, or nothing.
  Bytes replacement;
  bool is_corrected = false;
  bool is_torn = false;
  /// The greatest before it in the segment.
  int64_t timestamp = -1;

  bool is_hole() const { return !is_corrected && offsets.has_value(); }
};

/// Batches that follow each other and have the same leader epoch.
struct EpochRun {
  LeaderEpoch epoch;
  OffsetRange offsets;
  int64_t batch_count = 0;
  /// Of the first.
  int64_t position = 0;
};

/// All that can be learnt of a segment without the others, so that segments are checked in
/// parallel.
struct SegmentCheck {
  SegmentFile file;
  SegmentWalk::Rules rules;
  /// Whether no broker would append to its indexes any more.
  bool is_sealed = false;

  /// Fills in the rest, and adds the bytes that it reads to `progress`.
  void run(std::atomic<int64_t>& progress);

  Status status;
  int64_t size = 0;
  int64_t batch_count = 0;
  /// After its last good batch.
  Offset next_offset;
  /// The same by its indexes, if they know of later batches.
  Offset indexed_end;
  int64_t max_timestamp = -1;
  bool has_producers = false;
  bool has_transactions = false;
  /// In order. What is missing after the last good batch is left open.
  std::vector<DamagedRange> flaws;
  std::vector<EpochRun> epochs;
  std::vector<Finding> index_findings;

  // The rest of the plan for it.
  bool rebuilds_aborted = false;
  /// If set, what is left of it becomes the segment with this base offset.
  Offset new_base_offset;
};

/// Walks a segment once more as its check did, and shows the good batches and their positions.
Status revisit(const SegmentCheck& segment,
               const Callback<void(const record::Batch&, int64_t)>& on_batch);

} // namespace beck::inspect
