#include "storage/batch_scanner.h"

#include <algorithm>

namespace beck::storage {
namespace {

constexpr int64_t whole_read_bytes = 256 * kibibyte;
/// One read covers the usual distance between two index entries.
constexpr int64_t header_read_bytes = 4 * kibibyte + 2 * record::header_bytes;

} // namespace

BatchScanner::BatchScanner(const File& file, int64_t start, int64_t end, Extent extent, Wait wait)
    : file_(file), position_(start), end_(end), extent_(extent), wait_(wait),
      buffer_position_(start) {}

Result<std::optional<record::Batch>> BatchScanner::next() {
  BECK_ASSIGN(ByteView bytes, peek(record::header_bytes));
  BECK_ASSIGN(const int64_t size, record::measure_batch(bytes));
  if (size == 0 || size > end_ - position_) {
    return std::nullopt;
  }
  if (extent_ == Extent::whole_batches) {
    BECK_ASSIGN(bytes, peek(size));
    if (std::ssize(bytes) < size) {
      return std::nullopt;
    }
  }
  batch_position_ = position_;
  position_ += size;
  return record::Batch(bytes.substr(0, size));
}

Result<ByteView> BatchScanner::peek(int64_t count) {
  count = std::clamp<int64_t>(end_ - position_, 0, count);
  const auto skipped = static_cast<size_t>(position_ - buffer_position_);
  if (skipped + count <= buffer_.size()) {
    return buffer_.view().substr(skipped, count);
  }
  buffer_.erase_front(std::min(skipped, buffer_.size()));
  buffer_position_ = position_;
  const auto held = static_cast<int64_t>(buffer_.size());
  const int64_t usual = extent_ == Extent::headers ? header_read_bytes : whole_read_bytes;
  const int64_t wanted = std::clamp(end_ - position_, count, std::max(count, usual)) - held;
  BECK_ASSIGN(const size_t read,
              file_.read_at(position_ + held, buffer_.spare(wanted).first(wanted), wait_));
  buffer_.commit(read);
  return buffer_.view().substr(0, count);
}

Result<std::optional<int64_t>> find_intact_batch(const File& file, int64_t start, int64_t end) {
  constexpr auto header_size = static_cast<int64_t>(record::header_bytes);
  Bytes window(whole_read_bytes + header_size, '\0');
  for (; start + header_size <= end; start += whole_read_bytes) {
    BECK_ASSIGN(const size_t count, file.read_at(start, window));
    for (int64_t i = 0; i < whole_read_bytes && std::cmp_less_equal(i + header_size, count); ++i) {
      // The header's own redundancy rules out nearly every position before any CRC is computed.
      const record::Batch header(ByteView(window).substr(i));
      if (header.magic() != record::current_magic || header.size() < header_size ||
          header.size() > end - start - i || !header.base_offset().is_set() ||
          (header.attributes() & ~0x7f) != 0 || header.record_count() < 0 ||
          header.record_count() - 1 > header.last_offset_delta()) {
        continue;
      }
      BatchScanner scanner(file, start + i, end, BatchScanner::Extent::whole_batches);
      BECK_ASSIGN(const auto batch, scanner.next());
      if (batch && batch->has_valid_crc()) {
        return start + i;
      }
    }
  }
  return std::nullopt;
}

} // namespace beck::storage
