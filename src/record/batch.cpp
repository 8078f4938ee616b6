#include "record/batch.h"

#include "base/crc32c.h"

#include <zlib.h>

namespace beck::record {
namespace {

void store_producer(MutableBytes batch, ProducerId id, ProducerEpoch epoch, int32_t base_sequence) {
  store_big_endian(&batch[layout::producer_id], id.value);
  store_big_endian(&batch[layout::producer_epoch], epoch.value);
  store_big_endian(&batch[layout::base_sequence], base_sequence);
}

} // namespace

bool Batch::has_valid_crc() const {
  if (!is_legacy()) {
    return stored_crc() == crc32c(bytes_.substr(layout::attributes));
  }
  const ByteView covered = bytes_.substr(layout::magic);
  return stored_crc() == crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size());
}

Result<int64_t> measure_batch(ByteView bytes) {
  if (bytes.size() < prefix_bytes) {
    return 0;
  }
  constexpr int64_t smallest_by_magic[] = {26, 34, header_bytes};
  const Batch batch(bytes);
  const int magic = bytes.size() > layout::magic ? batch.magic() : 0;
  if (magic < 0 || magic > current_magic) {
    return failure(ErrorCode::corrupt_message, "a batch has the unknown magic number {}", magic);
  }
  if (batch.size() < smallest_by_magic[magic] || batch.size() > INT32_MAX) {
    return failure(ErrorCode::corrupt_message, "a batch has the impossible size {}", batch.size());
  }
  return std::ssize(bytes) < smallest_by_magic[magic] ? 0 : batch.size();
}

Result<std::optional<Batch>> take_batch(ByteView& bytes) {
  BECK_ASSIGN(const int64_t size, measure_batch(bytes));
  if (size == 0 || size > std::ssize(bytes)) {
    return std::nullopt;
  }
  const Batch batch(bytes.substr(0, size));
  bytes.remove_prefix(size);
  return batch;
}

void set_offset_and_epoch(MutableBytes batch, Offset base_offset, LeaderEpoch epoch) {
  store_big_endian(&batch[layout::base_offset], base_offset.value);
  store_big_endian(&batch[layout::leader_epoch], epoch.value);
}

void seal_batch(MutableBytes batch) {
  store_big_endian(&batch[layout::length], static_cast<int32_t>(batch.size() - prefix_bytes));
  store_big_endian(&batch[layout::crc], crc32c(view_of(batch).substr(layout::attributes)));
}

void set_producer(MutableBytes batch, ProducerId id, ProducerEpoch epoch, int32_t base_sequence) {
  store_producer(batch, id, epoch, base_sequence);
  seal_batch(batch);
}

void clear_producer(MutableBytes batch, int16_t attributes) {
  const int kept = Batch(view_of(batch)).attributes() & ~attribute::transactional;
  store_big_endian(&batch[layout::attributes], static_cast<int16_t>(kept | attributes));
  store_producer(batch, ProducerId(), ProducerEpoch(), no_sequence);
}

} // namespace beck::record
