#include "inspect/scan/segment_walk.h"

#include <algorithm>

// A wrong offset shows only against other batches. Believing one that is too high would cost every
// batch after it, so a batch that does not follow on directly is compared with the next.

namespace beck::inspect {
namespace {

bool differ_in_one_bit(Offset left, Offset right) {
  return std::has_single_bit(static_cast<uint64_t>(left.value ^ right.value));
}

/// The offsets one bit away from `stated` at which a batch would lie in [floor, ceiling).
std::vector<Offset> near_misses(Offset stated, int64_t count, Offset floor, Offset ceiling) {
  std::vector<Offset> found;
  for (int bit = 0; bit < 64; ++bit) {
    const Offset base(stated.value ^ static_cast<int64_t>(uint64_t{1} << bit));
    if (base >= floor && base < ceiling && ceiling - base >= count) {
      found.push_back(base);
    }
  }
  return found;
}

/// As when a zeroed page ends inside the offset.
bool lost_leading_bytes(Offset stated, Offset whole) {
  return std::ranges::any_of(std::array<int64_t, 5>{0, 0xff, 0xffff, 0xff'ffff, 0xffff'ffff},
                             [&](int64_t mask) { return (whole.value & mask) == stated.value; });
}

} // namespace

Offset SegmentWalk::indexed_at(int64_t position) const {
  const auto entry =
      std::ranges::find(rules_.index, position, &storage::OffsetIndexEntry::position);
  return entry == rules_.index.end() ? Offset() : entry->offset;
}

Result<bool> SegmentWalk::is_next_misplaced(const Piece& piece, const Header& next) {
  const Offset next_end = next.base_offset + next.offset_count;
  if (const Offset last = indexed_at(piece.position); last.is_set()) {
    return last == piece.batch->last_offset();
  }
  if (const Offset last = indexed_at(position_); last.is_set()) {
    return last + 1 != next_end;
  }
  BECK_ASSIGN(const auto third, header_at(position_ + next.size));
  const Offset beyond = third ? third->base_offset : rules_.end;
  const record::Batch& batch = *piece.batch;
  const int64_t count = batch.next_offset() - batch.base_offset();
  const bool may_be_this =
      !near_misses(batch.base_offset(), count, expected_, next.base_offset).empty();
  const bool may_be_next =
      !near_misses(next.base_offset, next.offset_count, batch.next_offset(), beyond).empty();
  // Between the gaps of a compacted log both can be. Then the one that would fill its place is.
  is_in_doubt_ = may_be_this && may_be_next;
  return may_be_next && (!may_be_this || (beyond - batch.next_offset() == next.offset_count &&
                                          next.base_offset - expected_ != count));
}

Result<Offset> SegmentWalk::place(const Piece& piece) {
  const Offset stated = piece.batch->base_offset();
  const int64_t count = int64_t{piece.batch->last_offset_delta()} + 1;
  Offset ceiling = limit_;
  const auto fits = [&](Offset base) {
    return count > 0 && base >= expected_ && base < ceiling && ceiling - base >= count;
  };
  if (stated == expected_) {
    return fits(stated) ? stated : Offset();
  }

  BECK_ASSIGN(const auto next, header_at(position_));
  if (next && next->base_offset >= expected_ + count && next->base_offset < limit_) {
    bool is_misplaced = false;
    if (fits(stated) && stated + count > next->base_offset) {
      BECK_ASSIGN(is_misplaced, is_next_misplaced(piece, *next));
    }
    ceiling = is_misplaced ? ceiling : next->base_offset;
  }
  // In the old formats the offset is the last one, and the first is not stated.
  if (piece.batch->is_legacy()) {
    return fits(stated) ? stated : Offset();
  }

  const bool ends_log = rules_.is_last && position_ == size_;
  const bool is_flipped_end = ends_log && !follows_damage_ &&
                              differ_in_one_bit(stated, expected_) &&
                              (!rules_.may_have_gaps || rules_.end == expected_ + count);
  if (fits(expected_) && (is_flipped_end || ceiling == expected_ + count)) {
    return expected_;
  }
  if (follows_damage_ && !rules_.may_have_gaps && ceiling < limit_ && fits(ceiling - count) &&
      lost_leading_bytes(stated, ceiling - count)) {
    return ceiling - count;
  }
  if (fits(stated)) {
    return stated;
  }
  const Offset indexed = indexed_at(piece.position) - (count - 1);
  if (fits(indexed) || !rules_.may_have_gaps || follows_damage_ ||
      (rules_.is_last && ceiling == limit_)) {
    return fits(indexed) ? indexed : Offset();
  }
  const std::vector<Offset> likely = near_misses(stated, count, expected_, ceiling);
  is_in_doubt_ |= likely.size() > 1;
  return likely.empty() || !fits(likely.front()) ? Offset() : likely.front();
}

} // namespace beck::inspect
