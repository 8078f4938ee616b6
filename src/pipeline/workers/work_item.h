#pragma once

#include "base/child_process.h"
#include "client/consumer/fetch_queue.h"

namespace beck::pipeline {

class RecordDecoder;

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

  /// What the command is given in place of those two, which travel on as they are stored.
  struct Decoded {
    std::optional<Bytes> key;
    std::optional<Bytes> value;
    /// As DecodedRecord::fault.
    std::string fault;
  };
  std::optional<Decoded> decoded;

  /// The group in which it failed, or nothing yet.
  std::string group;
  int64_t failed_tries = 0;
  /// How the last try ended: "exit status 3".
  std::string failure;
  /// The end of what the last try wrote to standard error.
  std::string stderr_tail;
  /// No try starts before this time, if it is not 0.
  int64_t retry_at_ms = 0;

  /// A copy. With `is_retry`, the history in its headers is taken up, if it has one.
  static WorkItem from(const client::ConsumedRecord& record, bool is_retry);

  /// Sets `decoded`, unless `decoder` is null. It fails as RecordDecoder::decode() does.
  Status decode(const client::ConsumedRecord& record, RecordDecoder* decoder);
  /// The command's standard input.
  const std::optional<Bytes>& shown_value() const { return decoded ? decoded->value : value; }

  /// Its own headers, and then its history in place of any earlier one.
  Headers headers_with_history() const;

  /// `others`, and the BECK_ variables that describe the record.
  Variables variables(Variables others) const;
};

} // namespace beck::pipeline
