#include "storage/producer_snapshot.h"

#include "base/byte_reader.h"
#include "base/crc32c.h"

namespace beck::storage {
namespace {

constexpr int16_t current_version = 1;
constexpr size_t entry_bytes = 46;

} // namespace

Bytes encode_producer_snapshot(const std::vector<ProducerSnapshotEntry>& entries) {
  Bytes body;
  append_big_endian(body, static_cast<int32_t>(entries.size()));
  for (const ProducerSnapshotEntry& entry : entries) {
    append_big_endian(body, entry.producer_id.value);
    append_big_endian(body, entry.epoch.value);
    append_big_endian(body, entry.last_sequence);
    append_big_endian(body, entry.last_offset.value);
    append_big_endian(body, entry.offset_delta);
    append_big_endian(body, entry.timestamp);
    append_big_endian(body, entry.coordinator_epoch);
    append_big_endian(body, entry.transaction_first_offset.value);
  }
  Bytes file;
  append_big_endian(file, current_version);
  append_big_endian(file, crc32c(body));
  return file + body;
}

Result<std::vector<ProducerSnapshotEntry>> decode_producer_snapshot(ByteView file) {
  ByteReader in(file);
  const auto version = in.read<int16_t>();
  const auto stored_crc = in.read<uint32_t>();
  const bool intact = stored_crc == crc32c(in.rest());
  const auto count = in.read<uint32_t>();
  if (!in.failed() && version != current_version) {
    return failure(ErrorCode::corrupt_message, "the snapshot has the unknown version {}", version);
  }
  if (in.failed() || !intact || count > in.remaining() / entry_bytes) {
    return failure(ErrorCode::corrupt_message, "the snapshot is cut short or fails its checksum");
  }
  std::vector<ProducerSnapshotEntry> entries(count);
  for (ProducerSnapshotEntry& entry : entries) {
    entry = {ProducerId(in.read<int64_t>()),
             ProducerEpoch(in.read<int16_t>()),
             in.read<int32_t>(),
             Offset(in.read<int64_t>()),
             in.read<int32_t>(),
             in.read<int64_t>(),
             in.read<int32_t>(),
             Offset(in.read<int64_t>())};
  }
  return entries;
}

} // namespace beck::storage
