#pragma once

#include "client/producer/producer.h"
#include "pipeline/workers/retry_policy.h"

#include <deque>

namespace beck::pipeline {

/// Writes failed records, with their history, to the retry topic and the dead-letter topic, one at
/// a time, so that one that is refused takes no other with it. It lives on one loop.
class RetryProducer {
public:
  RetryProducer(net::EventLoop& loop, const client::ClientSettings& settings);

  /// Runs the loop until the policy's topics exist. If it has none, no broker is contacted.
  Status await_topics(const RetryPolicy& policy);

  /// `topic` is one of those. Success means that all in-sync replicas have the record, so that the
  /// original may be committed.
  void send(std::string topic, std::shared_ptr<const WorkItem> item, client::Done<> done);

private:
  struct Request {
    std::string topic;
    std::shared_ptr<const WorkItem> item;
    client::Done<> done;
  };

  void send_first();

  net::EventLoop& loop_;
  client::Producer producer_;
  /// The first is being sent.
  std::deque<Request> requests_;
  /// Whether that one has been refused.
  Status delivery_;
};

} // namespace beck::pipeline
