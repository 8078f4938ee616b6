#include "inspect/check/segment_check.h"

#include "inspect/check/index_check.h"

namespace beck::inspect {
namespace {

using record::Batch;
namespace layout = record::layout;

class Scan {
public:
  Scan(SegmentCheck& segment, IndexCheck& indexes) : segment_(segment), indexes_(indexes) {}

  void take(const SegmentWalk::Piece& piece) {
    auto& flaws = segment_.flaws;
    if (!piece.batch && std::exchange(is_in_damage_, true)) {
      flaws.back().size += piece.size;
    } else if (!piece.batch) {
      flaws.push_back({.position = piece.position,
                       .size = piece.size,
                       .problem = piece.fault,
                       .offsets = OffsetRange{segment_.next_offset},
                       .is_torn = piece.is_torn,
                       .timestamp = segment_.max_timestamp});
    } else {
      close_gap(piece.position, *piece.batch);
      if (!piece.fault.empty()) {
        note_corrected(piece);
      }
      count(piece.position, *piece.batch);
    }
  }

private:
  void close_gap(int64_t position, const Batch& batch) {
    std::optional<OffsetRange> gap;
    if (batch.base_offset() > segment_.next_offset) {
      gap = {segment_.next_offset, batch.base_offset() - 1};
    }
    // The offset of a compressed batch of the old formats is its last.
    const bool is_wrapper = batch.is_legacy() && batch.compression() != record::Compression::none;
    if (std::exchange(is_in_damage_, false)) {
      segment_.flaws.back().offsets = gap;
    } else if (gap && !segment_.rules.may_have_gaps && !is_wrapper) {
      segment_.flaws.push_back({.position = position,
                                .problem = "records are missing before this batch",
                                .offsets = gap,
                                .timestamp = segment_.max_timestamp});
    }
  }

  void note_corrected(const SegmentWalk::Piece& piece) {
    const Batch& batch = *piece.batch;
    segment_.flaws.push_back({.position = piece.position,
                              .size = layout::crc,
                              .problem = piece.fault,
                              .offsets = OffsetRange{batch.base_offset(), batch.last_offset()},
                              .replacement = Bytes(batch.bytes().substr(0, layout::crc)),
                              .is_corrected = true});
  }

  void count(int64_t position, const Batch& batch) {
    indexes_.take(position, batch, segment_.max_timestamp);
    ++segment_.batch_count;
    segment_.next_offset = batch.next_offset();
    segment_.max_timestamp = std::max(segment_.max_timestamp, batch.max_timestamp());
    segment_.has_producers |= batch.producer_id().is_set();
    segment_.has_transactions |= batch.is_transactional();
    if (batch.is_legacy()) {
      return;
    }
    auto& runs = segment_.epochs;
    if (runs.empty() || runs.back().epoch != batch.leader_epoch()) {
      runs.push_back({batch.leader_epoch(), {batch.base_offset()}, 0, position});
    }
    runs.back().offsets.last = batch.last_offset();
    ++runs.back().batch_count;
  }

  SegmentCheck& segment_;
  IndexCheck& indexes_;
  bool is_in_damage_ = false;
};

Status scan(SegmentCheck& segment, std::atomic<int64_t>& progress) {
  // A running broker's indexes are read before its log, so that they are not ahead of it.
  IndexCheck indexes(segment.file);
  if (!segment.file.is_missing) {
    BECK_ASSIGN(const auto file, local_file_system().open(segment.file.log_path(), OpenMode::read));
    BECK_ASSIGN(segment.size, file->size());
    SegmentWalk::Rules rules = segment.rules;
    rules.index = indexes.offset_entries();
    SegmentWalk walk(*file, 0, segment.size, rules);
    for (Scan scan(segment, indexes);;) {
      BECK_ASSIGN(const auto piece, walk.next());
      if (!piece) {
        break;
      }
      scan.take(*piece);
      progress.fetch_add(piece->size, std::memory_order_relaxed);
    }
  }
  indexes.finish(segment);
  return {};
}

} // namespace

void SegmentCheck::run(std::atomic<int64_t>& progress) {
  next_offset = file.base_offset;
  status = scan(*this, progress);
}

Status revisit(const SegmentCheck& segment, const Callback<void(const Batch&, int64_t)>& on_batch) {
  if (segment.size == 0) {
    return {};
  }
  BECK_ASSIGN(const auto file, local_file_system().open(segment.file.log_path(), OpenMode::read));
  std::optional<IndexCheck> indexes;
  SegmentWalk::Rules rules = segment.rules;
  rules.checks_records = !segment.flaws.empty();
  if (rules.checks_records) {
    rules.index = indexes.emplace(segment.file).offset_entries();
  }
  for (SegmentWalk walk(*file, 0, segment.size, rules);;) {
    BECK_ASSIGN(const auto piece, walk.next());
    if (!piece) {
      return {};
    }
    if (piece->batch) {
      on_batch(*piece->batch, piece->position);
    }
  }
}

} // namespace beck::inspect
