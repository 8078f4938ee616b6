#pragma once

#include "client/consumer/fetch_queue.h"

namespace beck::pipeline {

/// A record that a command is run for, and what has become of it. That history travels in headers
/// through the retry topic and into the dead-letter topic.
struct WorkItem {
  using Headers = std::vector<std::pair<std::string, std::optional<Bytes>>>;

  /// Where it was first read.
  TopicPartition origin;
  Offset offset;
  int64_t timestamp = 0;

  std::optional<Bytes> key;
  std::optional<Bytes> value;
  Headers headers;

  /// The group in which it failed, or nothing yet.
  std::string group;
  int64_t failed_tries = 0;
  /// How the last try ended: "exit status 3".
  std::string failure;
  /// No try starts before this time, if it is not 0.
  int64_t retry_at_ms = 0;

  /// A copy. With `is_retry`, the history in its headers is taken up, if it has one.
  static WorkItem from(const client::ConsumedRecord& record, bool is_retry);

  /// Its own headers, and then its history in place of any earlier one.
  Headers headers_with_history() const;

  /// This process's environment, with the BECK_ variables that describe the record: "NAME=VALUE".
  std::vector<std::string> environment() const;
};

} // namespace beck::pipeline
