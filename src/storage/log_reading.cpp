#include "storage/batch_scanner.h"
#include "storage/log.h"

namespace beck::storage {

Result<Slice> PlannedRead::run(Wait wait) const {
  return segment_ ? segment_->read(offset_, limits_, wait) : known_;
}

PlannedRead Log::plan_read(Offset offset, const ReadLimits& limits) const {
  PlannedRead plan;
  // Compaction leaves gaps, so the batch may be in a later segment than the offset's own.
  auto segment = std::ranges::upper_bound(segments_, offset, {}, &Segment::next_offset);
  while (segment != segments_.end() && segment->size() == 0) {
    ++segment;
  }
  if (offset >= limits.end || segment == segments_.end()) {
    return plan;
  }
  // The high watermark is usually where one of the last batches starts.
  const auto last = std::ranges::lower_bound(tail_, limits.end, {}, &OffsetIndexEntry::offset);
  const bool ends_in_tail =
      last == tail_.end() ? limits.end == end_offset() : last->offset == limits.end;
  if (ends_in_tail && !tail_.empty() && offset >= tail_.front().offset) {
    const auto next = std::ranges::upper_bound(tail_, offset, {}, &OffsetIndexEntry::offset);
    const int64_t position = (next - 1)->position;
    const int64_t length = (last == tail_.end() ? segment->size() : last->position) - position;
    if (auto file = segment->log_file()->open(); file && length <= limits.max_bytes) {
      plan.known_.range = {*std::move(file), position, length};
      return plan;
    }
  }
  plan.segment_ = *segment;
  plan.offset_ = offset;
  plan.limits_ = limits;
  return plan;
}

std::vector<Segment> Log::segments_reaching(int64_t timestamp) const {
  std::vector<Segment> found;
  for (const Segment& segment : segments_) {
    if (segment.max_timestamp() >= timestamp && segment.next_offset() > start_offset_) {
      found.push_back(segment);
      // One that lies wholly in the log, and was never compacted, is sure to hold such a record.
      if (segment.base_offset() >= first_dirty_offset()) {
        break;
      }
    }
  }
  return found;
}

int64_t Log::max_timestamp() const {
  return std::ranges::max_element(segments_, {}, &Segment::max_timestamp)->max_timestamp();
}

Status replay_batches(Offset offset, Offset end,
                      const Callback<Result<PlannedRead>(Offset, const ReadLimits&)>& plan,
                      const Callback<Status(const record::Batch&)>& on_batch) {
  while (offset < end) {
    const auto read = [&]() -> Result<Slice> {
      BECK_ASSIGN(const PlannedRead planned, plan(offset, {end, INT32_MAX}));
      return planned.run(Wait::for_disk);
    };
    BECK_ASSIGN(const Slice slice, until_current(read));
    const FileRange& range = slice.range;
    if (range.length == 0) {
      break;
    }
    const int64_t range_end = range.position + range.length;
    BatchScanner scanner(*range.file, range.position, range_end,
                         BatchScanner::Extent::whole_batches);
    while (scanner.position() < range_end) {
      BECK_ASSIGN(const auto batch, scanner.next());
      if (!batch || !batch->has_valid_crc() || batch->next_offset() <= offset) {
        return failure(ErrorCode::corrupt_message,
                       "the batch at offset {} is damaged; see what 'beck repair' can do", offset);
      }
      BECK_TRY(on_batch(*batch));
      offset = batch->next_offset();
    }
  }
  return {};
}

} // namespace beck::storage
