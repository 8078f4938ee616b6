#pragma once

#include "base/descriptor.h"
#include "cmd/records/produce/record_parser.h"
#include "cmd/records/produce/splitter.h"

namespace beck::cmd {

struct ProduceJob {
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
  /// Empty if each record names its own.
  std::string topic;
  std::optional<int32_t> partition;
  /// Put before each record's own.
  std::vector<std::pair<std::string, std::optional<Bytes>>> headers;
  bool empty_is_null = false;
  /// Waits for each record's acknowledgement before it sends the next.
  bool is_synchronous = false;
  /// Goes on after a bad item or a record that the broker finds invalid, and fails at the end.
  bool skips_invalid = false;
  bool shows_progress = false;
  /// Refuses a record that its topic's retention has already expired.
  bool checks_ages = false;
  /// The terminal on which to ask before creating a topic whose name looks like a typo.
  std::optional<int> terminal;
};

/// Sends the input, and succeeds only if all of it was acknowledged. At a bad line, a refused
/// record, SIGINT or SIGTERM it stops reading, and delivers the lines before; in a
/// transaction it aborts them instead.
Status run_produce_job(const ProduceJob& job);

} // namespace beck::cmd
