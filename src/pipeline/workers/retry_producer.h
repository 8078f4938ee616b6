#pragma once

#include "client/producer/producer.h"
#include "pipeline/workers/retry_policy.h"

namespace beck::pipeline {

/// Writes failed records, with their history, to the retry topic and the dead-letter topic, one at
/// a time. It lives on one loop.
class RetryProducer {
public:
  RetryProducer(net::EventLoop& loop, const client::ClientSettings& settings);

  /// Runs the loop until the policy's topics exist. If it has none, no broker is contacted.
  Status await_topics(const RetryPolicy& policy);

  /// `topic` is one of those. Success means that all in-sync replicas have the record, so that the
  /// original may be committed.
  void send(const std::string& topic, const WorkItem& item, client::Done<> done);
  bool is_sending() const { return is_sending_; }

private:
  net::EventLoop& loop_;
  client::Producer producer_;
  bool is_sending_ = false;
  /// Whether the record that is being sent has been refused.
  Status delivery_;
};

} // namespace beck::pipeline
