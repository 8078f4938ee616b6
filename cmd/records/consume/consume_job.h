#pragma once

#include "client/consumer/subscription.h"
#include "cmd/records/formatter.h"

namespace beck::cmd {

struct ConsumeJob {
  client::ConsumerSettings settings;
  client::Subscription subscription;
  Formatter formatter;
  int64_t max_records = INT64_MAX;
  /// Ends the job when no record has come for this long.
  std::optional<int64_t> idle_timeout_ms;
  /// Goes on after a record that the formatter cannot print.
  bool skips_bad_records = false;
  bool shows_progress = false;
};

struct ConsumeSummary {
  int64_t records = 0;
  /// Its reader went away, or a signal came while it was not reading.
  bool is_output_lost = false;
  /// The signal that stopped it, or 0.
  int signal = 0;
};

/// Prints records until a limit of the job, a closed pipe or a signal. Then, as after a failure, it
/// commits the records that are finished, as RecordOutput tells, and leaves its group.
Result<ConsumeSummary> run_consume_job(ConsumeJob job);

} // namespace beck::cmd
