#pragma once

#include "base/buffer.h"
#include "record/batch.h"

namespace beck::record {

/// The outcome of a transaction, as it is written to each of its partitions.
struct TransactionMarker {
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  bool commits = false;
  int32_t coordinator_epoch = -1;
  /// Its epoch is the one after the transaction's own (KIP-890). The batch does not show this.
  bool bumps_epoch = false;

  Buffer to_batch(int64_t now_ms) const;
};

/// Nothing if compaction has emptied the marker, or `marker` is only its header.
std::optional<int32_t> coordinator_epoch_of(const Batch& marker);

} // namespace beck::record
