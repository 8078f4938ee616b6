#pragma once

#include "base/callback.h"
#include "record/record_reader.h"

namespace beck::record {

/// Takes records out of batches, for compaction. A batch keeps its offsets, sequence numbers,
/// producer and codec. Its buffers serve one batch after another.
class BatchFilter {
public:
  struct Kept {
    int32_t count = 0;
    bool has_tombstone = false;
  };

  /// Asks `keeps` about each record. The batch must stay valid until rewrite().
  Result<Kept> select(const Batch& batch, const Callback<bool(const Record&)>& keeps);

  /// The batch with the selected records, which may be none; the original if that is no change.
  /// A `delete_horizon_ms` is for a batch that has none yet (KIP-534). Valid until the next call.
  Batch rewrite(std::optional<int64_t> delete_horizon_ms);

private:
  /// Returns the base and the greatest timestamp.
  std::pair<int64_t, int64_t> encode_selected(std::optional<int64_t> base_timestamp);

  std::optional<Batch> original_;
  std::optional<RecordReader> records_;
  std::vector<bool> selection_;
  Kept kept_;
  Buffer decompressed_;
  Buffer encoded_;
  Buffer output_;
};

} // namespace beck::record
