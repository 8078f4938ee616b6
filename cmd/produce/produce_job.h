#pragma once

#include "cmd/produce/record_parser.h"

namespace beck::cmd {

struct ProduceJob {
  client::ProducerSettings settings;
  std::unique_ptr<RecordParser> parser;
  /// How much longer than its record a line may be.
  size_t max_expansion = 2;
  /// Empty if each record names its own.
  std::string topic;
  std::optional<int32_t> partition;
  /// Put before each record's own.
  std::vector<std::pair<std::string, std::optional<Bytes>>> headers;
  bool empty_is_null = false;
  /// Waits for each record's acknowledgement before it sends the next.
  bool is_synchronous = false;
};

/// Sends standard input, and succeeds only if all of it was acknowledged. At a bad line, a refused
/// record, SIGINT or SIGTERM it stops reading, and delivers the lines before.
Status run_produce_job(const ProduceJob& job);

} // namespace beck::cmd
