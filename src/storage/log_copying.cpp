#include "storage/log.h"

// A log that follows another.

namespace beck::storage {

Result<std::vector<record::Batch>> copied_batches(ByteView bytes, LeaderEpoch leader_epoch) {
  std::vector<record::Batch> batches;
  while (true) {
    BECK_ASSIGN(const auto batch, record::take_batch(bytes));
    // A leader that has been deposed since it planned the read may send its successor's batches.
    if (!batch || batch->leader_epoch() > leader_epoch) {
      return batches;
    }
    if (!batch->has_valid_crc()) {
      if (!batches.empty()) {
        return batches;
      }
      return failure(ErrorCode::corrupt_message, "the batch at offset {} is damaged",
                     batch->base_offset());
    }
    batches.push_back(*batch);
  }
}

Status Log::append_copy(const record::Batch& batch, int64_t now_ms) {
  if (batch.base_offset() < end_offset() || batch.last_offset() < batch.base_offset()) {
    return failure(ErrorCode::corrupt_message, "the batch from offset {} to {} cannot follow {}",
                   batch.base_offset(), batch.last_offset(), end_offset() - 1);
  }
  if (batch.last_offset() - end_offset() > INT32_MAX) {
    // An index cannot span the gap that compaction has left.
    mark_written();
    BECK_TRY(seal_active_segment());
    BECK_TRY(start_segment(batch.base_offset()));
  }
  has_unstored_epochs_ |= epochs_.begin(batch.leader_epoch(), batch.base_offset());
  Status written = write_at_end(batch, now_ms);
  if (!written) {
    drop_empty_epochs();
  }
  return written;
}

void Log::drop_empty_epochs() {
  has_unstored_epochs_ |= epochs_.truncate_after(end_offset() - 1);
}

Offset Log::common_end(EpochOffset divergence) const {
  const EpochOffset own = epochs_.end_of(divergence.epoch, end_offset());
  return std::min(divergence.offset, own.offset.is_set() ? own.offset : end_offset());
}

} // namespace beck::storage
