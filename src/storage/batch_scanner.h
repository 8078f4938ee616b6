#pragma once

#include "base/file_system.h"
#include "record/batch.h"

namespace beck::storage {

/// Reads the batches of a file in order, through a buffer that grows to the largest of them.
class BatchScanner {
public:
  enum class Extent : uint8_t {
    whole_batches,
    /// Reads little more than each header, and gives views of just that.
    headers,
  };

  /// Scans from `start`, where a batch begins, to `end`. The file must outlive the scanner.
  BatchScanner(const File& file, int64_t start, int64_t end, Extent extent,
               Wait wait = Wait::for_disk);

  /// The next batch, valid until the next call; its CRC is not checked. Gives nothing at the end or
  /// before a partial batch. Fails with CORRUPT_MESSAGE where no batch can start, and with
  /// KAFKA_STORAGE_ERROR if the file cannot be read.
  Result<std::optional<record::Batch>> next();

  /// Where the batch that next() last gave starts.
  int64_t batch_position() const { return batch_position_; }
  /// The end of the last whole batch.
  int64_t position() const { return position_; }

private:
  /// Up to `count` bytes from position(), fewer only at the end.
  Result<ByteView> peek(int64_t count);

  const File& file_;
  int64_t position_;
  int64_t end_;
  Extent extent_;
  Wait wait_;
  int64_t batch_position_ = 0;
  Buffer buffer_;
  int64_t buffer_position_ = 0;
};

/// The position of the first intact batch that starts in [start, end), for looking beyond damage.
Result<std::optional<int64_t>> find_intact_batch(const File& file, int64_t start, int64_t end);

} // namespace beck::storage
