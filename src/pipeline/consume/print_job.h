#pragma once

#include "pipeline/consume/consumer_source.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/progress_display.h"

namespace beck::pipeline {

struct PrintOptions {
  Formatter formatter;
  /// Goes on after a record that the formatter cannot print.
  bool skips_bad_records = false;
  /// Neither is for a consumer in a group. With `keeps_latest`, `row_selector` chooses among the
  /// keys' last records, unless it is null.
  bool sorts = false;
  bool keeps_latest = false;
  client::RecordSelector* row_selector = nullptr;
  /// Null for none. It outlives the job.
  ProgressDisplay* progress = nullptr;
};

/// Runs the loop and prints records until a limit of the source, a closed pipe or a signal. Then,
/// as after a failure, it commits the records that are finished, as RecordOutput tells, and leaves
/// its group.
Result<ReadSummary> run_print_job(net::EventLoop& loop, ConsumerSource source,
                                  PrintOptions options);

} // namespace beck::pipeline
