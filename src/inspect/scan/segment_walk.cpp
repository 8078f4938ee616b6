#include "inspect/scan/segment_walk.h"

#include "base/crc32c.h"
#include "record/record_reader.h"

#include <algorithm>

// Finding the batches. Judging their offsets is in segment_walk_offsets.cpp.

namespace beck::inspect {
namespace {

using record::Batch;
namespace layout = record::layout;

constexpr int64_t window_bytes = 256 * kibibyte;
constexpr auto header_bytes = static_cast<int64_t>(record::header_bytes);
/// A damaged length must not size a buffer, so a larger batch is checked in parts before it is
/// read.
constexpr int64_t max_unchecked_bytes = 16 * mebibyte;

/// Of the batch that `bytes` starts. 0 if none can, within `room`.
int64_t size_within(ByteView bytes, int64_t room) {
  const auto size = record::measure_batch(bytes);
  return size && *size <= room ? *size : 0;
}

} // namespace

SegmentWalk::SegmentWalk(const File& file, int64_t position, int64_t size, const Rules& rules)
    : file_(file), position_(position), size_(size), rules_(rules),
      limit_(rules.is_last ? std::min(rules.first_offset, Offset(INT64_MAX - INT32_MAX)) + INT32_MAX
                           : rules.end),
      expected_(rules.first_offset) {}

Result<std::optional<SegmentWalk::Piece>> SegmentWalk::next() {
  if (position_ >= size_) {
    return std::nullopt;
  }
  Piece piece{position_};
  BECK_ASSIGN(piece.batch, read_batch());
  if (piece.batch) {
    piece.size = piece.batch->size();
  } else {
    BECK_TRY(read_damage(piece));
  }
  position_ += piece.size;
  if (piece.batch) {
    const Offset stated = piece.batch->base_offset();
    BECK_ASSIGN(const Offset offset, place(piece));
    if (!offset.is_set()) {
      piece.fault = fmt::format("a batch has the offset {}, which is out of order", stated);
      piece.batch.reset();
    } else if (offset != stated) {
      piece.fault = std::exchange(is_in_doubt_, false)
                        ? fmt::format("a batch has the offset {}, which is out of order; {} keeps "
                                      "the order, though the gaps allow other repairs",
                                      stated, offset)
                        : fmt::format("the batch of offset {} has the offset {}", offset, stated);
      store_big_endian(&edit(piece)[layout::base_offset], offset.value);
    }
  }
  if (piece.batch && rules_.checks_records) {
    if (std::string fault = fault_in_records(*piece.batch); !fault.empty()) {
      piece.fault = std::move(fault);
      piece.batch.reset();
    }
  }
  expected_ = piece.batch ? piece.batch->next_offset() : expected_;
  follows_damage_ = !piece.batch;
  return piece;
}

Result<ByteView> SegmentWalk::window_at(int64_t position, int64_t count) {
  count = std::min(count, size_ - position);
  if (position < window_position_ || position + count > window_position_ + std::ssize(window_)) {
    const int64_t wanted = std::min(std::max(count, window_bytes), size_ - position);
    window_.clear();
    window_position_ = position;
    BECK_ASSIGN(const size_t read, file_.read_at(position, window_.spare(wanted).first(wanted)));
    window_.commit(read);
  }
  return window_.view().substr(position - window_position_, count);
}

Result<std::optional<SegmentWalk::Header>> SegmentWalk::header_at(int64_t position) const {
  char copy[header_bytes];
  ByteView bytes;
  if (position >= window_position_ &&
      position + header_bytes <= window_position_ + std::ssize(window_)) {
    bytes = window_.view().substr(position - window_position_);
  } else {
    BECK_ASSIGN(const size_t count, file_.read_at(position, copy));
    bytes = ByteView(copy, count);
  }
  if (size_within(bytes, size_ - position) == 0) {
    return std::nullopt;
  }
  const Batch batch(bytes);
  return Header{batch.size(), batch.base_offset(), int64_t{batch.last_offset_delta()} + 1};
}

Result<bool> SegmentWalk::has_valid_crc(int64_t position, int64_t size) const {
  Bytes part(std::min(size, max_unchecked_bytes), '\0');
  BECK_TRY(file_.read_at(position, part));
  if (std::ssize(part) == size || Batch(part).is_legacy()) {
    return std::ssize(part) == size && Batch(part).has_valid_crc();
  }
  const uint32_t stored = Batch(part).stored_crc();
  uint32_t crc = crc32c(ByteView(part).substr(layout::attributes));
  for (int64_t done = std::ssize(part); done < size; done += std::ssize(part)) {
    part.resize(std::min(size - done, std::ssize(part)));
    BECK_TRY(file_.read_at(position + done, part));
    crc = crc32c(part, crc);
  }
  return crc == stored;
}

Result<std::optional<Batch>> SegmentWalk::read_batch() {
  BECK_ASSIGN(ByteView bytes, window_at(position_, header_bytes));
  int64_t size = size_within(bytes, size_ - position_);
  if (size > max_unchecked_bytes) {
    BECK_ASSIGN(const bool is_intact, has_valid_crc(position_, size));
    size = is_intact ? size : 0;
  }
  BECK_ASSIGN(bytes, window_at(position_, size));
  if (size == 0 || std::ssize(bytes) < size || !Batch(bytes).has_valid_crc()) {
    return std::nullopt;
  }
  return Batch(bytes);
}

Result<int64_t> SegmentWalk::find_next_batch() {
  // A record may hold the bytes of a batch, so a header that agrees with the next is believed.
  BECK_ASSIGN(const auto own, header_at(position_));
  BECK_ASSIGN(const auto next, header_at(own ? position_ + own->size : size_));
  if (next && next->base_offset == own->base_offset + own->offset_count) {
    return position_ + own->size;
  }
  constexpr int64_t shortest_message = 26;
  for (int64_t at = position_ + 1; at + shortest_message <= size_; ++at) {
    BECK_ASSIGN(const ByteView bytes, window_at(at, header_bytes));
    if (std::ssize(bytes) < shortest_message) {
      break;
    }
    // A preallocated file may have a gigabyte of zeros, and no batch has the length 0.
    const ByteView ahead = window_.view().substr(at - window_position_);
    if (const size_t zeros = std::min(ahead.find_first_not_of('\0'), ahead.size());
        zeros >= record::prefix_bytes) {
      at += static_cast<int64_t>(zeros - record::prefix_bytes);
      continue;
    }
    // The offset and the length rule out nearly every position before any CRC is computed.
    const Batch header(bytes);
    if (header.base_offset() >= expected_ && header.base_offset() < limit_ &&
        header.size() >= shortest_message && size_within(bytes, size_ - at) > 0) {
      BECK_ASSIGN(const bool is_intact, has_valid_crc(at, header.size()));
      if (is_intact) {
        return at;
      }
    }
  }
  return size_;
}

Status SegmentWalk::read_damage(Piece& piece) {
  BECK_ASSIGN(const int64_t end, find_next_batch());
  piece.size = end - position_;
  if (piece.size >= header_bytes && piece.size <= max_unchecked_bytes) {
    BECK_ASSIGN(corrected_, window_at(position_, piece.size));
    corrected_.resize(piece.size);
    store_big_endian(&corrected_[layout::length],
                     static_cast<int32_t>(piece.size - record::prefix_bytes));
    corrected_[layout::magic] = record::current_magic;
    if (Batch(corrected_).has_valid_crc()) {
      piece.batch = Batch(corrected_);
      piece.fault = "a batch has a wrong length or magic number";
      return {};
    }
  }
  BECK_ASSIGN(const ByteView start, window_at(position_, header_bytes));
  const auto stated = record::measure_batch(start);
  const bool is_cut = stated && (*stated == 0 || *stated > piece.size);
  piece.is_torn = end == size_ && (is_cut || start.find_first_not_of('\0') == ByteView::npos);
  if (is_cut && end == size_) {
    piece.fault = "the file ends in the middle of a batch";
  } else if (stated && *stated == piece.size) {
    piece.fault = "a batch does not match its CRC";
  } else {
    piece.fault = fmt::format("{} bytes hold no intact batch", piece.size);
  }
  return {};
}

MutableBytes SegmentWalk::edit(Piece& piece) {
  corrected_ = Bytes(piece.batch->bytes());
  piece.batch = Batch(corrected_);
  return corrected_;
}

std::string SegmentWalk::fault_in_records(const Batch& batch) {
  if (batch.is_legacy()) {
    return "";
  }
  auto reader = record::RecordReader::open(batch, scratch_);
  if (!reader) {
    // The limit is beck's own, and says nothing against the batch.
    return reader.code() == ErrorCode::message_too_large ? "" : reader.error().message;
  }
  Offset next = batch.base_offset();
  for (record::Record record; reader->next(record); next = record.offset + 1) {
    if (record.offset < next || record.offset > batch.last_offset()) {
      return fmt::format("a record has the offset {}, which is out of order", record.offset);
    }
  }
  const Status finished = reader->finish();
  return finished ? "" : finished.error().message;
}

} // namespace beck::inspect
