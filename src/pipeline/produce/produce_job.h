#pragma once

#include "base/descriptor.h"
#include "pipeline/produce/item_converter.h"
#include "pipeline/produce/topic_checks.h"
#include "pipeline/progress_display.h"

namespace beck::pipeline {

struct ProduceOptions {
  client::ProducerSettings settings;
  /// What is read instead of standard input, if anything.
  Descriptor file;
  /// If it is not empty, messages name this rather than an item's number.
  std::string file_name;
  /// Whether the input has lines and an encoding, or is bytes to be kept as they are.
  bool is_text = true;
  std::unique_ptr<Splitter> splitter;
  std::unique_ptr<RecordParser> parser;
  /// Set if the records name their partitions, which are then checked before anything is written.
  /// It is a second splitter, for looking through a file first.
  std::unique_ptr<Splitter> partition_check_splitter;
  RecordDefaults defaults;
  /// Waits for each record's acknowledgement before it sends the next.
  bool is_synchronous = false;
  /// The most that are handed to the producer. Without it there is no limit.
  std::optional<int32_t> records_per_second;
  /// Goes on after a bad item or a record that the broker finds invalid, and fails at the end.
  bool skips_invalid = false;
  /// Null for none. It outlives the job.
  ProgressDisplay* progress = nullptr;
  /// Refuses a record that its topic's retention has already expired.
  bool checks_ages = false;
  /// If it is set, a person is asked before a topic is created whose name looks like a typo.
  Ask ask;
};

/// Runs the loop and sends the input. It succeeds only if all of that was acknowledged. At a bad
/// line, a refused record, SIGINT or SIGTERM it stops reading, and delivers the lines before; in a
/// transaction it aborts them instead.
Status run_produce_job(net::EventLoop& loop, const ProduceOptions& options);

} // namespace beck::pipeline
