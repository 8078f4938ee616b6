#pragma once

#include "client/consumer/record_selector.h"

namespace beck::client {

/// One partition's share of a fetch, after a selector has been over its first batches.
struct SievedBatches {
  /// Those batches, uncompressed and with only the selected records, and then the others as they
  /// were. Empty if no batch was sieved.
  Buffer bytes;
  /// The records before this offset are all selected.
  Offset end;
  int64_t dropped_records = 0;

  /// On any thread. It stops at a batch that is damaged, in an old format or as late as `until_ms`,
  /// or whose records need decoding, and once the result has become much larger than `batches`.
  static SievedBatches of(ByteView batches, const RecordSelector& selector, std::string_view topic,
                          int64_t until_ms);
};

} // namespace beck::client
