#pragma once

#include "client/metadata_tracker.h"
#include "client/producer/partition_queue.h"
#include "client/producer/transaction.h"
#include "protocol/api/produce.h"

namespace beck::client {

/// The network side of a producer: it carries batches from their queues to the partitions' leaders,
/// and the outcomes back.
class Sender {
public:
  struct Events {
    Callback<void(const Undelivered&)> on_undelivered;
    /// After each round of sending, in which queues may have shrunk.
    Task on_progress;
    /// Optional.
    DeliveryObserver on_delivered;
  };

  /// The references outlive the sender, as does `transaction`, which may be null.
  Sender(Cluster& cluster, MetadataTracker& metadata, const ProducerSettings& settings,
         Transaction* transaction, Events events);

  /// A queue that lasts as long as the sender.
  PartitionQueue& add_queue(TopicPartition name);

  /// Between two transactions: each partition has to be added to the next one.
  void forget_producer_ids();

  /// The bytes in all queues, which is 0 only when they are empty.
  int64_t memory() const;

  /// As WaitWatcher::Probe.
  std::optional<std::string> awaited(int64_t since_ms) const;

  /// The least of the queues'.
  int64_t oldest_tag() const;

  /// Has a round run on the loop's next turn.
  void wake();
  /// While set, no record lingers.
  void set_flushing(bool is_flushing) { is_flushing_ = is_flushing; }
  /// While set, nothing is sent.
  void set_held(bool is_held) { is_held_ = is_held; }
  bool is_held() const { return is_held_; }
  /// From now on batches are dropped, unreported, instead of being sent or sent again.
  void abandon() { is_abandoned_ = true; }

  /// For acks=0: checks that each broker has read all that was sent to it. One that refuses a batch
  /// can only hang up.
  void confirm_receipt(Done<> done);

private:
  struct InFlightBatch {
    PartitionQueue* queue = nullptr;
    PartitionQueue::BatchId id = 0;
  };
  using Queues = std::vector<PartitionQueue*>;

  void run_round();
  bool give_producer_id(PartitionQueue& queue);
  void ask_for_producer_id();
  void connect(BrokerConnection& connection, Queues queues);
  bool send_request(NodeId leader, BrokerConnection& connection, Queues& queues, int64_t now_ms);
  void on_response(const std::vector<InFlightBatch>& batches,
                   const Result<protocol::ProduceResponse>& response);
  void complete_batch(const InFlightBatch& batch, const Status& outcome,
                      const std::set<int32_t>& invalid_records = {}, Offset base_offset = {});

  Cluster& cluster_;
  MetadataTracker& metadata_;
  const ProducerSettings& settings_;
  Transaction* const transaction_;
  Events events_;
  std::deque<PartitionQueue> queues_;
  /// Where a request starts among its leader's queues, so that none starves.
  size_t rotation_ = 0;
  bool is_flushing_ = false;
  bool is_held_ = false;
  bool is_woken_ = false;
  bool is_abandoned_ = false;

  ProducerId producer_id_;
  ProducerEpoch producer_epoch_;
  bool is_asking_for_id_ = false;
  Status id_status_;
  Backoff id_backoff_;
  net::Timer id_timer_;

  /// The connections that have carried batches with acks=0, and when each last did.
  std::map<BrokerConnection*, int64_t> unconfirmed_;
  net::Timer timer_;
  Lifetime lifetime_;
};

} // namespace beck::client
