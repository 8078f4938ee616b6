#pragma once

#include "record/record_reader.h"

namespace beck::record {

struct NewRecord {
  int64_t timestamp = 0;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  std::span<const Header> headers;
};

struct BatchOptions {
  Compression compression = Compression::none;
  std::optional<int> compression_level;
  /// Further bits, such as attribute::control.
  int16_t attributes = 0;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  int32_t base_sequence = no_sequence;
};

/// Encodes records into one batch whose base offset is 0.
class BatchBuilder {
public:
  /// Reserves room for a batch of `expected_bytes`; more is no error.
  explicit BatchBuilder(size_t expected_bytes = 0);

  int32_t record_count() const { return count_; }
  /// Of the batch so far, uncompressed.
  size_t size() const { return bytes_.size(); }
  /// What append() would add to size().
  size_t size_of(const NewRecord& record) const;

  void append(const NewRecord& record);

  /// The sealed batch. There must be at least one record.
  Buffer finish(const BatchOptions& options = {}) &&;

private:
  int64_t timestamp_delta(const NewRecord& record) const;
  size_t body_size(const NewRecord& record) const;

  Buffer bytes_;
  int32_t count_ = 0;
  int64_t base_timestamp_ = 0;
  int64_t max_timestamp_ = 0;
};

/// A batch with no records that takes up these offsets, as compaction leaves some. There are at
/// most INT32_MAX of them.
Bytes empty_batch(Offset first, Offset last, LeaderEpoch epoch, int64_t timestamp);

} // namespace beck::record
