#include "record/batch_builder.h"

#include <algorithm>

namespace beck::record {
namespace {

size_t field_size(std::optional<ByteView> bytes) {
  return bytes ? varint_size(std::ssize(*bytes)) + bytes->size() : 1;
}

char* store_field(char* target, std::optional<ByteView> bytes) {
  target = store_varint(target, bytes ? std::ssize(*bytes) : -1);
  return bytes ? std::copy(bytes->begin(), bytes->end(), target) : target;
}

} // namespace

BatchBuilder::BatchBuilder(size_t expected_bytes) {
  bytes_.spare(std::max(expected_bytes, header_bytes));
  bytes_.commit(header_bytes);
}

int64_t BatchBuilder::timestamp_delta(const NewRecord& record) const {
  return count_ == 0
             ? 0
             : static_cast<int64_t>(static_cast<uint64_t>(record.timestamp) - base_timestamp_);
}

size_t BatchBuilder::body_size(const NewRecord& record) const {
  size_t size = 1 + varint_size(timestamp_delta(record)) + varint_size(count_) +
                field_size(record.key) + field_size(record.value) +
                varint_size(std::ssize(record.headers));
  for (const Header& header : record.headers) {
    size += field_size(header.key) + field_size(header.value);
  }
  return size;
}

size_t BatchBuilder::size_of(const NewRecord& record) const {
  const size_t body = body_size(record);
  return varint_size(static_cast<int64_t>(body)) + body;
}

void BatchBuilder::append(const NewRecord& record) {
  const size_t body = body_size(record);
  char* const start = bytes_.spare(max_varint_bytes + body).data();
  char* next = store_varint(start, static_cast<int64_t>(body));
  *next++ = 0; // Attributes.
  next = store_varint(next, timestamp_delta(record));
  next = store_varint(next, count_);
  next = store_field(store_field(next, record.key), record.value);
  next = store_varint(next, std::ssize(record.headers));
  for (const Header& header : record.headers) {
    next = store_field(store_field(next, header.key), header.value);
  }
  bytes_.commit(next - start);
  if (count_++ == 0) {
    base_timestamp_ = max_timestamp_ = record.timestamp;
  }
  max_timestamp_ = std::max(max_timestamp_, record.timestamp);
}

Buffer BatchBuilder::finish(const BatchOptions& options) && {
  BECK_INVARIANT(count_ > 0);
  if (options.compression != Compression::none) {
    Buffer compressed;
    compressed.spare(header_bytes);
    compressed.commit(header_bytes);
    compress(options.compression, bytes_.view().substr(header_bytes), compressed,
             options.compression_level);
    bytes_ = std::move(compressed);
  }
  char* const header = bytes_.data();
  set_offset_and_epoch(bytes_.bytes(), Offset(0), LeaderEpoch());
  store_big_endian(header + layout::magic, current_magic);
  store_big_endian(
      header + layout::attributes,
      static_cast<int16_t>(options.attributes | static_cast<int>(options.compression)));
  store_big_endian(header + layout::last_offset_delta, count_ - 1);
  store_big_endian(header + layout::base_timestamp, base_timestamp_);
  store_big_endian(header + layout::max_timestamp, max_timestamp_);
  store_big_endian(header + layout::record_count, count_);
  set_producer(bytes_.bytes(), options.producer_id, options.producer_epoch, options.base_sequence);
  return std::move(bytes_);
}

Bytes empty_batch(Offset first, Offset last, LeaderEpoch epoch, int64_t timestamp) {
  Bytes batch(header_bytes, '\0');
  batch[layout::magic] = current_magic;
  store_big_endian(&batch[layout::last_offset_delta], static_cast<int32_t>(last - first));
  store_big_endian(&batch[layout::base_timestamp], int64_t{-1});
  store_big_endian(&batch[layout::max_timestamp], timestamp);
  set_offset_and_epoch(batch, first, epoch);
  set_producer(batch, ProducerId(), ProducerEpoch(), no_sequence);
  return batch;
}

} // namespace beck::record
