#pragma once

#include "coordinator/runtime.h"
#include "coordinator/transaction/marker_writer.h"
#include "coordinator/transaction/transaction_shard.h"

namespace beck::coordinator {

class MarkerSender;
class BrokerDirectory;

/// TransactionShards on a Runtime, and the sending of their markers. Any thread may call it, and
/// callbacks run on the runtime's loop unless they say otherwise.
class TransactionCoordinator final : private TransactionHost {
public:
  using Identified = Callback<void(Result<ProducerIdentity>)>;
  /// For each partition that is not in the transaction, why.
  using Refusals = std::map<TopicPartition, Error>;

  /// What a producer, or a partition's leader for it, asks about partitions.
  struct AddPartitions {
    std::string id;
    ProducerIdentity producer;
    std::set<TopicPartition> partitions;
    /// Those that the transaction lacks are TRANSACTION_ABORTABLE, and are not added.
    bool only_verifies = false;
    bool bumps_epoch = false;
  };

  /// `new_producer_id` is TransactionHost's.
  TransactionCoordinator(const config::BrokerSettings& settings, BrokerDirectory& peers,
                         Executor& worker, MarkerWriter markers,
                         Callback<Result<ProducerId>()> new_producer_id);
  ~TransactionCoordinator();

  /// To be told of every view, in order, before clients can see it.
  void follow(std::shared_ptr<const replica::ClusterView> view) {
    runtime_.follow(std::move(view));
  }

  // As TransactionShard's. Each waits a moment for markers that are being written, before it acts
  // and again before it answers, so that a client seldom has to back off.
  void initialize(const std::string& id, int32_t timeout_ms,
                  std::optional<ProducerIdentity> claimed, Identified done);
  void add_partitions(AddPartitions partitions_to_add, Callback<void(Refusals)> done);
  void end(const std::string& id, ProducerIdentity producer, bool commits, bool bumps_epoch,
           Identified done);

  void describe(const std::string& id, Callback<void(Result<TransactionShard::Described>)> done);
  /// Calls `on_shard` for each shard, and then `done`.
  void list(TransactionFilter filter, Callback<void(Result<TransactionShard::Listed>)> on_shard,
            Task done);

private:
  Result<ProducerId> new_producer_id() override { return new_producer_id_(); }
  void write_markers(PendingMarkers order) override;
  template <class Response, class Operate>
  void run(const std::string& id, Callback<void(Result<Response>)> done, Operate operate);

  const std::unique_ptr<MarkerSender> markers_;
  const Callback<Result<ProducerId>()> new_producer_id_;
  const int64_t max_timeout_ms_;
  Runtime runtime_;
};

} // namespace beck::coordinator
