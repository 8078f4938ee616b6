#pragma once

#include "client/admin/admin.h"
#include "client/consumer/fetch_queue.h"
#include "client/producer/producer.h"

namespace beck::pipeline {

/// A copy's producer, with calls that run the loop until they are done. What is sent between two
/// commits is one transaction, or without a transactional id merely acknowledged by the second.
class DestinationWriter {
public:
  /// `admin` is the destination's, and outlives it.
  DestinationWriter(net::EventLoop& loop, client::Admin& admin, client::ProducerSettings settings,
                    client::DeliveryObserver on_delivered);

  /// With a transactional id it fences that id's last producer, and ends what that left open.
  Status start();
  bool is_transactional() const { return producer_.transaction() != nullptr; }
  /// Waits until each topic is known with at least so many partitions.
  Status await_topics(const std::map<std::string, int32_t>& partitions);

  /// The same for a topic that is not being created, and so is an error at once if it is missing.
  Status await_existing_topic(std::string_view name);
  int32_t partition_count(std::string_view topic) const { return producer_.partition_count(topic); }
  size_t waiting_batches(std::string_view topic, int32_t partition) const {
    return producer_.waiting_batches(topic, partition);
  }

  // Both wait while the buffer is full.
  /// A record's tag is its offset in the source, or -1. Any topic must have been awaited.
  Status send(const client::ProducerRecord& record) {
    BECK_TRY(await_room());
    return producer_.send(record);
  }
  /// As Producer::send().
  Status send(std::string_view topic, int32_t partition, const record::Batch& stored);

  /// Waits until all that was sent is acknowledged.
  Status flush();
  Status commit();
  /// After a failure, so that readers need not wait for the transaction's timeout.
  void abort();
  /// The first failure to write.
  const Status& status() const { return status_; }
  void fail(const Error& error) { status_ = status_ ? error : status_; }

private:
  Status await_room() { return status_ && producer_.has_room() ? Status() : wait_for_room(); }
  Status wait_for_room();

  net::EventLoop& loop_;
  client::Admin& admin_;
  Status status_;
  bool is_started_ = false;
  client::Producer producer_;
};

/// Why a copy cannot use transactions in this cluster, or nothing if it can. `settings` lose what
/// the cluster lacks.
Result<std::optional<std::string>> drop_missing_features(client::Admin& admin,
                                                         client::ProducerSettings& settings);

} // namespace beck::pipeline
