#pragma once

#include "base/bytes.h"
#include "base/ids.h"
#include "base/result.h"

#include <vector>

// "OFFSET.snapshot" holds each producer's state as of that offset: a two-byte version (1), the
// CRC-32C of all that follows it, a four-byte count, and then these entries.

namespace beck::storage {

struct ProducerSnapshotEntry {
  ProducerId producer_id;
  ProducerEpoch epoch;
  /// The next four describe the producer's last batch. With none, `last_offset` is unset.
  int32_t last_sequence = -1;
  Offset last_offset;
  int32_t offset_delta = 0;
  int64_t timestamp = -1;
  int32_t coordinator_epoch = -1;
  /// Unset unless a transaction is open.
  Offset transaction_first_offset;
};

Bytes encode_producer_snapshot(const std::vector<ProducerSnapshotEntry>& entries);
Result<std::vector<ProducerSnapshotEntry>> decode_producer_snapshot(ByteView file);

} // namespace beck::storage
