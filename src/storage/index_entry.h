#pragma once

#include "base/bytes.h"
#include "base/ids.h"

// The entries of a segment's three indexes. Each file is an array of them, in order. While Kafka
// has a segment open its .index and .timeindex end in zeros, which are not entries.

namespace beck::storage {

/// In ".index": the batch at `position` is the first whose last offset is `offset` or more.
struct OffsetIndexEntry {
  static constexpr size_t size = 8;

  Offset offset;
  int32_t position = 0;

  static OffsetIndexEntry load(const char* bytes, Offset base_offset) {
    return {base_offset + load_big_endian<int32_t>(bytes), load_big_endian<int32_t>(bytes + 4)};
  }
  void store(char* bytes, Offset base_offset) const {
    store_big_endian(bytes, static_cast<int32_t>(offset - base_offset));
    store_big_endian(bytes + 4, position);
  }
};

/// In ".timeindex": the segment's greatest timestamp so far, and the last offset of its batch.
struct TimeIndexEntry {
  static constexpr size_t size = 12;

  int64_t timestamp = -1;
  Offset offset;

  static TimeIndexEntry load(const char* bytes, Offset base_offset) {
    return {load_big_endian<int64_t>(bytes), base_offset + load_big_endian<int32_t>(bytes + 8)};
  }
  void store(char* bytes, Offset base_offset) const {
    store_big_endian(bytes, timestamp);
    store_big_endian(bytes + 8, static_cast<int32_t>(offset - base_offset));
  }
};

/// In ".txnindex": a transaction whose abort marker is in the segment, at `last_offset`.
struct AbortedTransactionEntry {
  static constexpr size_t size = 34;

  int16_t version = 0;
  ProducerId producer_id;
  Offset first_offset;
  Offset last_offset;
  Offset last_stable_offset;

  static AbortedTransactionEntry load(const char* bytes) {
    return {load_big_endian<int16_t>(bytes), ProducerId(load_big_endian<int64_t>(bytes + 2)),
            Offset(load_big_endian<int64_t>(bytes + 10)),
            Offset(load_big_endian<int64_t>(bytes + 18)),
            Offset(load_big_endian<int64_t>(bytes + 26))};
  }
  void append_to(Bytes& bytes) const {
    append_big_endian(bytes, version);
    append_big_endian(bytes, producer_id.value);
    for (const Offset offset : {first_offset, last_offset, last_stable_offset}) {
      append_big_endian(bytes, offset.value);
    }
  }
};

} // namespace beck::storage
