#pragma once

#include "client/producer/partition_queue.h"

namespace beck::pipeline {

/// Counts what has become of the input's records, and words the job's outcome.
class DeliveryTally {
public:
  /// Text is counted in lines. With a `file_name`, messages name that rather than an item's number.
  DeliveryTally(bool is_text, std::string file_name)
      : unit_(is_text ? "line" : "record"), file_name_(std::move(file_name)) {}

  void note_read() { ++read_count_; }
  /// For invalid records that the job goes on without.
  void note_skipped(int64_t count) { skipped_count_ += count; }
  void note_lost(const client::Undelivered& lost);

  int64_t read_count() const { return read_count_; }
  int64_t skipped_count() const { return skipped_count_; }

  /// "line 5".
  std::string place(int64_t number) const;
  /// "line 5: cannot deliver to orders-0: CAUSE".
  std::string describe(const client::Undelivered& lost) const;

  /// It fails for the earliest lost record, or else with `stop_reason`, or else for skipped
  /// records. `has_unsent` says that the last record read never reached the producer.
  Status outcome(const Status& stop_reason, bool has_unsent) const;

private:
  const std::string_view unit_;
  const std::string file_name_;
  int64_t read_count_ = 0;
  int64_t skipped_count_ = 0;
  int64_t lost_count_ = 0;
  std::optional<client::Undelivered> first_lost_;
};

} // namespace beck::pipeline
