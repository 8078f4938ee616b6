#pragma once

#include "record/batch.h"

#include <map>

namespace beck::inspect {

/// What some batches of one log come to.
class LogSummary {
public:
  /// Producers beyond this many are only counted as batches.
  static constexpr size_t max_producers = 100'000;

  struct Totals {
    int64_t batches = 0;
    /// Control records are not counted.
    int64_t records = 0;
    int64_t bytes = 0;
    int64_t uncompressed_bytes = 0;
  };
  struct Producer {
    ProducerEpoch epoch;
    Totals totals;
    Offset first_offset;
    Offset last_offset;
    int64_t commits = 0;
    int64_t aborts = 0;
  };

  /// Counts the batch, with those of its records that lie from `first` to `last`. One whose records
  /// cannot be read is an error, and is left out.
  Status add(const record::Batch& batch, Offset first, Offset last);

  Totals total;
  int64_t tombstones = 0;
  int64_t control_batches = 0;
  int64_t min_batch_bytes = INT64_MAX;
  int64_t max_batch_bytes = 0;
  Offset first_offset;
  Offset last_offset;
  /// -1 if no record has a time.
  int64_t min_timestamp = -1;
  int64_t max_timestamp = -1;
  std::map<record::Compression, Totals> codecs;
  std::map<ProducerId, Producer> producers;
  bool has_more_producers = false;

private:
  void add_to_producer(const record::Batch& batch, const Totals& totals);

  Buffer scratch_;
};

} // namespace beck::inspect
