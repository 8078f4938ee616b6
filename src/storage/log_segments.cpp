#include "storage/log_segments.h"

#include "base/logging.h"
#include "storage/saved_bytes.h"

#include <algorithm>

namespace beck::storage {

int64_t LogSegments::size_bytes() const {
  int64_t size = 0;
  for (const Segment& segment : segments_) {
    size += segment.size();
  }
  return size;
}

int64_t LogSegments::max_timestamp() const {
  return std::ranges::max_element(segments_, {}, &Segment::max_timestamp)->max_timestamp();
}

Segment& LogSegments::add(Segment segment) {
  tail_.clear();
  has_torn_tail_ = false;
  return segments_.emplace_back(std::move(segment));
}

Status LogSegments::append(const record::Batch& batch, int64_t index_interval_bytes) {
  constexpr size_t max_tail_batches = 32;
  const OffsetIndexEntry start{end_offset(), static_cast<int32_t>(active().size())};
  BECK_TRY(active().append(batch, index_interval_bytes));
  if (tail_.size() == max_tail_batches) {
    tail_.erase(tail_.begin(), tail_.begin() + max_tail_batches / 2);
  }
  tail_.push_back(start);
  return {};
}

Status LogSegments::cut_torn_tail(FileSystem& file_system) {
  if (!has_torn_tail_) {
    return {};
  }
  const Segment& torn = active();
  const std::string path = torn.log_file()->path();
  BECK_ASSIGN(const std::string copy, save_tail(file_system, path, torn.size()));
  log_warning("cutting {} at byte {}, offset {}, after an incomplete write; the rest is kept in {}",
              path, torn.size(), torn.next_offset(), copy);
  BECK_ASSIGN(const auto file, torn.log_file()->open());
  BECK_TRY(file->truncate(torn.size()));
  // Or a power cut could bring back what is cut, behind whatever is written next.
  BECK_TRY(file->sync());
  has_torn_tail_ = false;
  return {};
}

PlannedRead LogSegments::plan_read(Offset offset, const ReadLimits& limits) const {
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

std::vector<Segment> LogSegments::reaching(int64_t timestamp, Offset start,
                                           Offset first_dirty) const {
  std::vector<Segment> found;
  for (const Segment& segment : segments_) {
    if (segment.max_timestamp() >= timestamp && segment.next_offset() > start) {
      found.push_back(segment);
      // One that lies wholly in the log, and was never compacted, is sure to hold such a record.
      if (segment.base_offset() >= first_dirty) {
        break;
      }
    }
  }
  return found;
}

Status LogSegments::visit_recent_headers(const BatchVisitor& visit) const {
  int64_t wanted = 16 * mebibyte;
  for (auto segment = segments_.rbegin(); segment != segments_.rend() && wanted > 0; ++segment) {
    BECK_ASSIGN(const Offset start, segment->offset_before_end(wanted));
    BECK_TRY(segment->visit_headers(start, visit));
    wanted -= segment->size();
  }
  return {};
}

std::vector<Offset> LogSegments::drop_oldest(size_t count) {
  std::vector<Offset> base_offsets;
  for (const Segment& segment : all().first(count)) {
    segment.retire();
    base_offsets.push_back(segment.base_offset());
  }
  segments_.erase(segments_.begin(), segments_.begin() + static_cast<ptrdiff_t>(count));
  return base_offsets;
}

Offset LogSegments::replace(const Segment& cleaned, size_t count) {
  const auto first = std::ranges::find(segments_, cleaned.base_offset(), &Segment::base_offset);
  BECK_INVARIANT(std::cmp_less(count, segments_.end() - first));
  const auto end = first + static_cast<ptrdiff_t>(count);
  std::for_each(first, end, [](const Segment& old) { old.retire(); });
  *first = cleaned;
  return segments_.erase(first + 1, end)->base_offset();
}

void LogSegments::retire() const {
  for (const Segment& segment : segments_) {
    segment.retire();
  }
}

} // namespace beck::storage
