#include "storage/planned_read.h"

#include "storage/batch_scanner.h"

namespace beck::storage {

Result<Slice> PlannedRead::run(Wait wait) const {
  return segment_ ? segment_->read(offset_, limits_, wait) : known_;
}

Status replay_batches(Offset offset, Offset end,
                      const Callback<Result<PlannedRead>(Offset, const ReadLimits&)>& plan,
                      const Callback<Status(const record::Batch&)>& on_batch) {
  while (offset < end) {
    const auto read = [&]() -> Result<Slice> {
      BECK_ASSIGN(const PlannedRead planned, plan(offset, {end, INT32_MAX}));
      return planned.run(Wait::for_disk);
    };
    BECK_ASSIGN(const Slice slice, until_current(read));
    const FileRange& range = slice.range;
    if (range.length == 0) {
      break;
    }
    const int64_t range_end = range.position + range.length;
    BatchScanner scanner(*range.file, range.position, range_end,
                         BatchScanner::Extent::whole_batches);
    while (scanner.position() < range_end) {
      BECK_ASSIGN(const auto batch, scanner.next());
      if (!batch || !batch->has_valid_crc() || batch->next_offset() <= offset) {
        return failure(ErrorCode::corrupt_message,
                       "the batch at offset {} is damaged; see what 'beck repair' can do", offset);
      }
      BECK_TRY(on_batch(*batch));
      offset = batch->next_offset();
    }
  }
  return {};
}

} // namespace beck::storage
